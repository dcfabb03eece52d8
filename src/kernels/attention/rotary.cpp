#include "kernels/attention/rotary.h"

#include "kernels/simd/simd.h"

namespace onnxlet {

using namespace simd;

void rotate(const Angles& angles, const float* x, float* y, size_t depth) {
  const auto [cos, sin, pairs, is_interleaved] = angles;
  size_t i = 0;
  for (; !is_interleaved && i + 4 <= pairs; i += 4) {
    const f32x4 real = load(x + i);
    const f32x4 imaginary = load(x + pairs + i);
    store(y + i, real * load(cos + i) - imaginary * load(sin + i));
    store(y + pairs + i, real * load(sin + i) + imaginary * load(cos + i));
  }
#pragma GCC unroll 1
  for (; i < pairs; ++i) {
    const size_t real = is_interleaved ? 2 * i : i;
    const size_t imaginary = real + (is_interleaved ? 1 : pairs);
    y[real] = x[real] * cos[i] - x[imaginary] * sin[i];
    y[imaginary] = x[real] * sin[i] + x[imaginary] * cos[i];
  }
#pragma GCC unroll 1
  for (i = 2 * pairs; i < depth; ++i) y[i] = x[i];
}

}  // namespace onnxlet
