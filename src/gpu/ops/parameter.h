// Inputs such as scales and zero points, which may be left out, be one number, or be many.
#pragma once

#include "gpu/dispatch.h"

namespace onnxlet::gpu {

// `$name` in the shader becomes an expression for element `at` of the input. A single number that
// the host has takes no binding, and nor does the one that stands for an input that is left out.
void set_parameter(Dispatch& dispatch, EncodeCall& call, const char* name, size_t input,
                   int32_t otherwise);
void set_parameter(Dispatch& dispatch, EncodeCall& call, const char* name, size_t input,
                   float otherwise);

}  // namespace onnxlet::gpu
