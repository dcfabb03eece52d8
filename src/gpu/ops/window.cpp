#include "gpu/ops/window.h"

namespace onnxlet::gpu {

void set_axes(Dispatch& dispatch, const Window& window, const char* name,
              FunctionRef<int32_t(const WindowAxis&)> value) {
  dispatch.set4(name, value(window.depth()), value(window.height()), value(window.width()));
}

void set_window(Dispatch& dispatch, const Window& window) {
  const auto set = [&](const char* name, int32_t WindowAxis::* field) {
    set_axes(dispatch, window, name, [&](const WindowAxis& axis) { return axis.*field; });
  };
  set("input", &WindowAxis::input);
  set("output", &WindowAxis::output);
  set("kernel", &WindowAxis::kernel);
  set("stride", &WindowAxis::stride);
  set("dilation", &WindowAxis::dilation);
  set("pad", &WindowAxis::pad_begin);
}

void set_image_steps(Dispatch& dispatch, const char* name, int64_t pixels, int64_t channels,
                     bool channels_last) {
  dispatch.set4(name, pixels * channels, channels_last ? channels : 1, channels_last ? 1 : pixels);
}

}  // namespace onnxlet::gpu
