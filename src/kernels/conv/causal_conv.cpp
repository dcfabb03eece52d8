#include "kernels/conv/causal_conv.h"

#include "kernels/simd/simd.h"

namespace onnxlet {

using namespace simd;

void filter_row(const float* x, const float* taps, size_t tap_count, float bias, float* y,
                size_t count) {
  for (size_t i = 0; i < count; i += 4) {
    f32x4 sum = splat(bias);
#pragma GCC unroll 1
    for (size_t j = 0; j < tap_count; ++j) sum = madd(splat(taps[j]), load(x + i + j), sum);
    if (i + 4 <= count) {
      store(y + i, sum);
    } else {
      store_partial(y + i, sum, count - i);
    }
  }
}

}  // namespace onnxlet
