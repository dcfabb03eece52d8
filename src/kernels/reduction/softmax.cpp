#include "kernels/reduction/softmax.h"

#include <algorithm>

#include "kernels/simd/vector_math.h"

namespace onnxlet {
namespace {

using namespace simd;

// Floats are summed in blocks of this many, and the blocks' sums as doubles.
constexpr size_t kBlock = 1024;

// The last 1 to 3 floats of a row, and -infinity in the other lanes.
ONNXLET_INLINE f32x4 load_rest(const float* x, size_t rest) {
  return f32x4{x[0], rest > 1 ? x[1] : -INFINITY, rest > 2 ? x[2] : -INFINITY, -INFINITY};
}

// NaNs are passed over: they reach the result through the sum.
float largest(const float* x, size_t count) {
  f32x4 a = splat(-INFINITY);
  f32x4 b = a;
  for (; count >= 16; count -= 16, x += 16) {
    a = at_least(at_least(a, load(x)), load(x + 4));
    b = at_least(at_least(b, load(x + 8)), load(x + 12));
  }
#pragma GCC unroll 1
  for (; count >= 4; count -= 4, x += 4) a = at_least(a, load(x));
  if (count > 0) b = at_least(b, load_rest(x, count));
  a = at_least(a, b);
  a = at_least(a, __builtin_shufflevector(a, a, 2, 3, 0, 1));
  return std::max(a[0], a[1]);
}

// Writes e^(x - top), and returns the sum.
[[gnu::noinline]] float exponentiate(const float* x, float* y, size_t count, float top) {
  f32x4 sum = splat(0.0F);
  for (; count >= 4; count -= 4, x += 4, y += 4) {
    const f32x4 power = exp_nonpositive(load(x) - top);
    store(y, power);
    sum += power;
  }
  if (count > 0) {
    const f32x4 power = exp_nonpositive(load_rest(x, count) - top);
    store_partial(y, power, count);
    sum += power;
  }
  return sum_lanes(sum);
}

}  // namespace

void softmax_row(const float* x, float* y, size_t count) {
  const float top = largest(x, count);
  double sum = 0;
  for (size_t i = 0; i < count; i += kBlock) {
    sum += exponentiate(x + i, y + i, std::min(kBlock, count - i), top);
  }
  const auto scale = static_cast<float>(1 / sum);
  for (; count >= 4; count -= 4, y += 4) store(y, load(y) * scale);
  if (count > 0) store_partial(y, load_rest(y, count) * scale, count);
}

void log_softmax_row(const float* x, float* y, size_t count) {
  const float top = largest(x, count);
  float unused[kBlock];
  double sum = 0;
  for (size_t i = 0; i < count; i += kBlock) {
    sum += exponentiate(x + i, unused, std::min(kBlock, count - i), top);
  }
  const auto log_sum = static_cast<float>(std::log(sum));
  for (; count >= 4; count -= 4, x += 4, y += 4) store(y, load(x) - top - log_sum);
  if (count > 0) store_partial(y, load_rest(x, count) - top - log_sum, count);
}

}  // namespace onnxlet
