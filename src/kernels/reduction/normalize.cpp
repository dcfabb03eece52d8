#include "kernels/reduction/normalize.h"

#include "kernels/reduction/reduce.h"
#include "kernels/simd/lanes.h"

namespace onnxlet {
namespace {

using namespace simd;

float squared_distance(const float* x, size_t count, float center) {
  if (count > 2048) {
    const size_t half = count / 32 * 16;
    return squared_distance(x, half, center) + squared_distance(x + half, count - half, center);
  }
  f32x4 sums[4] = {};
#pragma GCC unroll 1
  for (; count >= 16; count -= 16, x += 16) {
    for (size_t i = 0; i < 4; ++i) {
      const f32x4 distance = load(x + 4 * i) - center;
      sums[i] = madd(distance, distance, sums[i]);
    }
  }
#pragma GCC unroll 1
  for (size_t i = 0; i < count; i += 4) {
    const f32x4 distance = first_lanes(load(x + i) - center, count - i, f32x4{});
    sums[0] = madd(distance, distance, sums[0]);
  }
  return sum_lanes((sums[0] + sums[1]) + (sums[2] + sums[3]));
}

[[clang::minsize, gnu::noinline]] float precise_mean(const float* x, size_t count) {
  double sum = 0;
  for (size_t i = 0; i < count; ++i) sum += x[i];
  return static_cast<float>(sum / static_cast<double>(count));
}

template <class Function>
ONNXLET_INLINE void write_row(float* y, size_t count, Function vector_at) {
  size_t i = 0;
#pragma GCC unroll 1
  for (; i + 4 <= count; i += 4) store(y + i, vector_at(i));
  if (i < count) store_partial(y + i, vector_at(i), count - i);
}

}  // namespace

RowStatistics normalize_row(const RowNormalization& how, const float* x, float* y, size_t count) {
  const auto length = static_cast<float>(count);
  float mean = how.is_centered ? reduce_row(Reduction::Sum, x, count) / length : 0;
  float variance = squared_distance(x, count, mean) / length + how.epsilon;
  if (is_mean_rough(mean, variance)) {
    mean = precise_mean(x, count);
    variance = squared_distance(x, count, mean) / length + how.epsilon;
  }
  const float factor = 1 / std::sqrt(variance);
  const float* scale = how.scale;
  const float* bias = how.bias;
  const auto standard = [=](size_t i) { return (load(x + i) - mean) * factor; };
  if (bias) {
    write_row(y, count,
              [=](size_t i) { return madd(standard(i), load(scale + i), load(bias + i)); });
  } else {
    write_row(y, count, [=](size_t i) { return standard(i) * load(scale + i); });
  }
  return {mean, factor};
}

}  // namespace onnxlet
