#include "gpu/ops/window.h"

namespace onnxlet::gpu {

void set_window(Dispatch& dispatch, const Window& window) {
  const auto set_axes = [&](const char* name, int32_t WindowAxis::* field) {
    dispatch.set4(name, window.depth().*field, window.height().*field, window.width().*field);
  };
  set_axes("input", &WindowAxis::input);
  set_axes("output", &WindowAxis::output);
  set_axes("kernel", &WindowAxis::kernel);
  set_axes("stride", &WindowAxis::stride);
  set_axes("dilation", &WindowAxis::dilation);
  set_axes("pad", &WindowAxis::pad_begin);
}

void set_image_steps(Dispatch& dispatch, const char* name, int64_t pixels, int64_t channels,
                     bool channels_last) {
  dispatch.set4(name, pixels * channels, channels_last ? channels : 1, channels_last ? 1 : pixels);
}

}  // namespace onnxlet::gpu
