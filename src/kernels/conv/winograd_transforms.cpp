// The polynomials are evaluated at 0, a, -a, b, -b and infinity, with a = 1 / sqrt(2) and b = 1 /
// a. Powers of these stay nearer to 1 than those of the customary 1 and 2, which keeps the rounding
// small. Interpolation's divisors are all in the outputs' transform, which has the fewest values.
#include "kernels/conv/winograd_transforms.h"

#include <array>
#include <numbers>

namespace onnxlet::winograd {
namespace {

using namespace simd;
using Six = std::array<f32x4, kInputSide>;

constexpr float kB = std::numbers::sqrt2_v<float>;
constexpr float kA = kB / 2;

struct WeightTransform {
  ONNXLET_INLINE Six operator()(f32x4 g0, f32x4 g1, f32x4 g2) const {
    const f32x4 even_a = madd(g2, half, g0);
    const f32x4 even_b = g2 + g2 + g0;
    const f32x4 odd_a = g1 * a;
    const f32x4 odd_b = odd_a + odd_a;
    return {g0, even_a + odd_a, even_a - odd_a, even_b + odd_b, even_b - odd_b, g2};
  }
  f32x4 half = held(0.5F);
  f32x4 a = held(kA);
};

struct InputTransform {
  ONNXLET_INLINE Six operator()(const Six& d) const {
    const f32x4 even_a = d[4] - (d[2] + d[2]);
    const f32x4 even_b = madd(d[2], minus_half, d[4]);
    const f32x4 odd_a = (d[3] - (d[1] + d[1])) * a;
    const f32x4 odd_b = madd(d[1], minus_half, d[3]) * b;
    return {madd(d[2], minus_half, even_a) + d[0],
            even_a + odd_a,
            even_a - odd_a,
            even_b + odd_b,
            even_b - odd_b,
            madd(d[3], minus_squares, d[5]) + d[1]};
  }
  f32x4 minus_half = held(-0.5F);
  f32x4 minus_squares = held(-2.5F);
  f32x4 a = held(kA);
  f32x4 b = held(kB);
};

struct OutputTransform {
  ONNXLET_INLINE std::array<f32x4, kOutputSide> operator()(const Six& m) const {
    // Each is scaled to what it adds to the third output, or the second.
    const f32x4 even_a = (m[1] + m[2]) * even_a_scale;
    const f32x4 even_b = (m[3] + m[4]) * even_b_scale;
    const f32x4 odd_a = (m[1] - m[2]) * odd_a_scale;
    const f32x4 odd_b = (m[3] - m[4]) * odd_b_scale;
    return {madd(even_b, half, m[0]) + (even_a + even_a), odd_a + odd_b, even_a + even_b,
            madd(odd_a, half, m[5]) + (odd_b + odd_b)};
  }
  f32x4 half = held(0.5F);
  f32x4 even_a_scale = held(-1.0F / 3);
  f32x4 even_b_scale = held(1.0F / 3);
  f32x4 odd_a_scale = held(-kB / 3);
  f32x4 odd_b_scale = held(kA / 3);
};

}  // namespace

void transform_weights(const float* panel, size_t tap_step, size_t depth, size_t row,
                       float* target) {
  constexpr float kPlaces[] = {0, kA, -kA, kB, -kB, 0};
  const f32x4 place = splat(kPlaces[row]);
  const WeightTransform transform;
  const bool is_one_tap = row == 0 || row == kInputSide - 1;
  if (row == kInputSide - 1) panel += 6 * tap_step;
  ROLLED for (float* end = target + depth * kPanelWidth; target != end; panel += 4, target += 4) {
    pin(panel, target);
    f32x4 g[3];
    UNROLLED for (size_t j = 0; j < 3; ++j) g[j] = load(panel + j * tap_step);
    if (!is_one_tap) {
      UNROLLED for (size_t j = 0; j < 3; ++j) {
        const f32x4 upper =
            madd(load(panel + (6 + j) * tap_step), place, load(panel + (3 + j) * tap_step));
        g[j] = madd(upper, place, g[j]);
      }
    }
    const Six points = transform(g[0], g[1], g[2]);
    UNROLLED for (size_t j = 0; j < kInputSide; ++j) store(target + j * kWeightStep, points[j]);
  }
}

void transform_inputs(const float* const* pixels, size_t channel, size_t depth, float* target,
                      size_t point_step) {
  const InputTransform transform;
  for (const size_t end = channel + depth; channel < end; channel += 4, target += 4) {
    Six rows[kInputSide];
    ROLLED for (size_t i = 0; i < kInputSide; ++i) {
      const float* const* row = pixels + i * kInputSide;
      Six* result = rows + i;
      pin(row, result);
      Six d;
      UNROLLED for (size_t j = 0; j < kInputSide; ++j) d[j] = load(row[j] + channel);
      *result = transform(d);
    }
    ROLLED for (size_t j = 0; j < kInputSide; ++j) {
      const f32x4* column = &rows[0][j];
      float* point = target + j * point_step;
      pin(column);
      Six d;
      UNROLLED for (size_t i = 0; i < kInputSide; ++i) d[i] = column[i * kInputSide];
      UNROLLED for (const f32x4 value : transform(d)) {
        store(point, value);
        point += kInputSide * point_step;
      }
    }
  }
}

bool transform_outputs(const float* sums, size_t point_step, const Outputs& outputs,
                       const BandEpilogue& epilogue) {
  const OutputTransform transform;
  const f32x4 low = splat(epilogue.bounds.low);
  const f32x4 high = splat(epilogue.bounds.high);
  f32x4 total{};
  for (size_t first = 0; first < epilogue.channels; first += 4) {
    f32x4 rows[kOutputSide][kInputSide];
    ROLLED for (size_t j = 0; j < kInputSide; ++j) {
      const float* column = sums + j * point_step + first;
      f32x4* result = &rows[0][j];
      pin(column, result);
      Six m;
      UNROLLED for (size_t i = 0; i < kInputSide; ++i) m[i] =
          load(column + i * kInputSide * point_step);
      const auto values = transform(m);
      UNROLLED for (size_t i = 0; i < kOutputSide; ++i) result[i * kInputSide] = values[i];
    }
    const size_t lanes = epilogue.channels - first;
    const size_t channel = epilogue.channel + first;
    const f32x4 bias = epilogue.bias ? load(epilogue.bias + channel) : f32x4{};
    ROLLED for (size_t i = 0; i < outputs.rows; ++i) {
      const f32x4* row = rows[i];
      pin(row);
      const auto values = transform({row[0], row[1], row[2], row[3], row[4], row[5]});
      total += (values[0] + values[1]) + (values[2] + values[3]);
      size_t place = i * outputs.row_step + channel;
      UNROLLED for (size_t j = 0; j < kOutputSide; ++j, place += outputs.column_step) {
        if (j == outputs.columns) break;
        f32x4 y = values[j] + bias;
        if (outputs.residual) y += load(outputs.residual + place);
        store_up_to_four(outputs.y + place, at_most(at_least(y, low), high), lanes);
      }
    }
  }
  return std::isfinite(sum_lanes(total));
}

}  // namespace onnxlet::winograd
