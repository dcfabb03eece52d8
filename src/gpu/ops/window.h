// The uniforms by which a shader walks a window of up to three axes.
#pragma once

#include "core/function_ref.h"
#include "core/window.h"
#include "gpu/dispatch.h"

namespace onnxlet::gpu {

// Sets a vec4i to a value for the depth, the height and the width.
void set_axes(Dispatch& dispatch, const Window& window, const char* name,
              FunctionRef<int32_t(const WindowAxis&)> value);

// Sets `input`, `output`, `kernel`, `stride`, `dilation` and `pad`, by depth, height and width.
void set_window(Dispatch& dispatch, const Window& window);

// Sets the steps from one image, pixel and channel to the next.
void set_image_steps(Dispatch& dispatch, const char* name, int64_t pixels, int64_t channels,
                     bool channels_last);

}  // namespace onnxlet::gpu
