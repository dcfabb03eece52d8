// Functions of one number.
#pragma once

#include "kernels/elementwise/activation.h"

namespace onnxlet {

// For a function that has a vector loop. y may be x.
void map_floats(const UnaryFunction& function, const float* x, float* y, size_t count);

}  // namespace onnxlet
