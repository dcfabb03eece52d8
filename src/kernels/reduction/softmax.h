// Softmax and its logarithm.
#pragma once

#include <cstddef>

namespace onnxlet {

// y may be x. As in the formula, a row with a NaN, with +infinity or with only -infinity gives NaN.
void softmax_row(const float* x, float* y, size_t count);
void log_softmax_row(const float* x, float* y, size_t count);

}  // namespace onnxlet
