// The filter of a causal convolution, along one channel.
#pragma once

#include <cstddef>

namespace onnxlet {

// y[i] = bias + the sum over j of taps[j] * x[i + j]. It may read three floats past x's last.
void filter_row(const float* x, const float* taps, size_t tap_count, float bias, float* y,
                size_t count);

}  // namespace onnxlet
