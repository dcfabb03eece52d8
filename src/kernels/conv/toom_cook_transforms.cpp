// The polynomials are evaluated at 0, 1, -1, 2, -2, 1/2, -1/2 and infinity. Interpolation's
// divisors are all in the weights' transform, which is done least often.
#include "kernels/conv/toom_cook_transforms.h"

#include "kernels/simd/point_writer.h"

namespace onnxlet::toom_cook {

using namespace simd;

void transform_weights(const float* first_tap, size_t tap_step, size_t taps, bool is_whole,
                       size_t count, float* const* points) {
  const f32x4 quarter = held(0.25F);
  const f32x4 four = held(4);
  const f32x4 half = held(0.5F);
  const f32x4 of_one = held(-2.0F / 9);
  const f32x4 of_two = held(1.0F / 90);
  const f32x4 of_half = held(32.0F / 45);
  ROLLED for (size_t i = 0; i < count; i += 4) {
    f32x4 g[kMostTaps] = {};
    const float* tap = first_tap + i;
    UNROLLED for (size_t j = 0; j < kMostTaps; ++j, tap += tap_step) {
      g[j] = load(tap);
      if (j + 1 == taps) break;
    }
    const auto put_pair = [&](size_t point, f32x4 even, f32x4 odd, f32x4 factor) {
      store(points[point] + i, (even + odd) * factor);
      store(points[point + 1] + i, (even - odd) * factor);
    };
    store(points[0] + i, g[0]);
    if (is_whole) store(points[7] + i, load(tap));
    put_pair(1, g[0] + g[2] + g[4], g[1] + g[3], of_one);
    const f32x4 odd = madd(g[3], four, g[1]);
    put_pair(3, madd(madd(g[4], four, g[2]), four, g[0]), odd + odd, of_two);
    put_pair(5, madd(madd(g[4], quarter, g[2]), quarter, g[0]), madd(g[3], quarter, g[1]) * half,
             of_half);
  }
}

void transform_inputs(const float* const* pixels, size_t channels, float* target,
                      size_t point_step) {
  const f32x4 outer = held(5.25F);
  const f32x4 of_one = held(-4.25F);
  const f32x4 of_two = held(-1.25F);
  const f32x4 quarter = held(0.25F);
  const f32x4 of_half = held(-5);
  const f32x4 four = held(4);
  const f32x4 half = held(0.5F);
  ROLLED for (size_t channel = 0; channel < channels; channel += 4) {
    const auto d = [&](size_t i) { return load(pixels[i] + channel); };
    PointWriter<float> points{target + channel, point_step};
    const f32x4 d1 = d(1), d2 = d(2), d3 = d(3), d4 = d(4), d5 = d(5), d6 = d(6);
    points.put(madd(d4 - d2, outer, d(0) - d6));
    points.put_pair(madd(d4, of_one, d6 + d2), madd(d3, of_one, d5 + d1));
    const f32x4 odd = madd(d1, quarter, madd(d3, of_two, d5));
    points.put_pair(madd(d2, quarter, madd(d4, of_two, d6)), odd + odd);
    points.put_pair(madd(d2, four, madd(d4, of_half, d6)),
                    madd(d1, four, madd(d3, of_half, d5)) * half);
    points.put(madd(d3 - d5, outer, d(7) - d1));
  }
}

bool transform_outputs(const float* sums, size_t point_step, size_t channels, const float* bias,
                       Bounds bounds, const Outputs& outputs) {
  const f32x4 low = splat(bounds.low);
  const f32x4 high = splat(bounds.high);
  const f32x4 half = held(0.5F);
  const auto [y, residual, step, count, has_last] = outputs;
  f32x4 total{};
  ROLLED for (size_t channel = 0; channel < channels; channel += 4) {
    const auto m = [&](size_t i) { return load(sums + i * point_step + channel); };
    // An output takes each pair's sum or difference, times a power of its place.
    f32x4 terms[2][3] = {{m(1) + m(2), m(3) + m(4), m(5) + m(6)},
                         {m(1) - m(2), m(3) - m(4), m(5) - m(6)}};
    const f32x4 start = bias ? load(bias + channel) : f32x4{};
    f32x4 rising = held(1);
    f32x4 falling = rising;
    size_t place = channel;
    UNROLLED for (size_t i = 0; i < kPoints - 1; ++i, place += step) {
      const auto& [ones, twos, halves] = terms[i % 2];
      f32x4 value = madd(halves, falling, madd(twos, rising, i == 0 ? ones + m(0) : ones));
      if (i + 1 == count && has_last) value += m(7);
      total += value;
      value += start;
      if (residual) value += load(residual + place);
      store_up_to_four(y + place, at_most(at_least(value, low), high), channels - channel);
      if (i + 1 == count) break;
      rising += rising;
      falling *= half;
    }
  }
  return std::isfinite(sum_lanes(total));
}

}  // namespace onnxlet::toom_cook
