// Transcendental functions of four floats. NaN gives NaN in each. The polynomials are minimax fits,
// and tests/kernels/vector_math_test.cpp checks the bounds with and without fused multiply-add.
#pragma once

#include <numbers>

#include "kernels/simd/registers.h"

namespace onnxlet::simd {

inline constexpr float kLog2e = std::numbers::log2e_v<float>;

// c0 + c1 x + c2 x^2 + ...
template <class... Rest>
ONNXLET_INLINE f32x4 polynomial(f32x4 x, float c0, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return held(c0);
  } else {
    return madd(polynomial(x, rest...), x, held(c0));
  }
}

ONNXLET_INLINE f32x4 clamp(f32x4 x, float low, float high) {
  return at_most(at_least(x, held(low)), held(high));
}

// NaN if either is.
ONNXLET_INLINE f32x4 minimum(f32x4 a, f32x4 b) {
  return as<f32x4>(as<i32x4>(at_most(a, b)) | (b != b));
}
ONNXLET_INLINE f32x4 maximum(f32x4 a, f32x4 b) {
  return as<f32x4>(as<i32x4>(at_least(a, b)) | (b != b));
}

// Adding this rounds to a whole number n, and leaves the exponent field of 2^n in the low bits.
inline constexpr float kExponentMagic = 0x1.8p23F + 127;

// 2^x for x in [-127, 128] only. Relative error 3e-7; 0 below -126.5 and infinity from 127.5 on.
ONNXLET_INLINE f32x4 exp2_in_range(f32x4 x) {
  const f32x4 shifted = x + held(kExponentMagic);
  const f32x4 fraction = x - (shifted - held(kExponentMagic));
  return as<f32x4>(as<u32x4>(shifted) << 23) * polynomial(fraction, 1.0F, 0.693147004F,
                                                          0.240222424F, 0.0555073358F,
                                                          0.00967151765F, 0.00132647424F);
}

// e^x for x <= 0, as softmax needs it. Relative error 3e-7 + 8e-8 |x|; 0 below -87.7.
ONNXLET_INLINE f32x4 exp_nonpositive(f32x4 x) {
  return exp2_in_range(at_least(x * held(kLog2e), held(-127.0F)));
}

// Relative error 3e-7. Results overflow and become subnormal where they should.
ONNXLET_INLINE f32x4 exp(f32x4 x) {
  x = clamp(x, -104.0F, 89.0F);
  const f32x4 shifted = madd(x, held(kLog2e), held(kExponentMagic + 127));
  const f32x4 n = shifted - held(kExponentMagic + 127);
  // ln 2 in two parts, the first so short that its product with n is exact.
  const f32x4 r = madd(n, held(2.12194440e-4F), madd(n, held(-0.693359375F), x));
  const f32x4 power =
      polynomial(r, 1.0F, 0.999999702F, 0.499991447F, 0.166676417F, 0.0418985188F, 0.00829021912F);
  // 2^n may not be a float, but both of its halves are.
  const u32x4 half = as<u32x4>(shifted) >> 1;
  return power * as<f32x4>(half << 23) * as<f32x4>((as<u32x4>(shifted) - half) << 23);
}

// Relative error 3e-7, subnormal arguments included.
ONNXLET_INLINE f32x4 log(f32x4 x) {
  const u32x4 root_of_half = held_bits(0x3f3504f3);
  const i32x4 is_subnormal = x < held(0x1p-126F);
  const u32x4 bits = as<u32x4>(select(is_subnormal, x * held(0x1p23F), x)) - root_of_half;
  // x = m 2^n with m in [sqrt(1/2), sqrt(2)), and log m = 2 atanh(s).
  const f32x4 n = to_float((as<i32x4>(bits) >> 23) - (is_subnormal & held_bits<i32x4>(23)));
  const f32x4 m = as<f32x4>((bits & held_bits(0x7fffff)) + root_of_half);
  const f32x4 s = (m - held(1)) / (m + held(1));
  const f32x4 log_m = s * polynomial(s * s, 2.0F, 0.666667759F, 0.399775565F, 0.298714459F);
  const f32x4 finite = madd(n, held(std::numbers::ln2_v<float>), log_m);
  const f32x4 not_positive = select(x == 0.0F, held(-INFINITY), held(NAN));
  return select(x > 0.0F, select(x < held(INFINITY), finite, x), not_positive);
}

// The denominator of a sigmoid, for any x.
ONNXLET_INLINE f32x4 one_plus_exp2(f32x4 x) {
  return exp2_in_range(clamp(x, -64.0F, 128.0F)) + held(1.0F);
}

// Relative error 4e-7 + 8e-8 |x|, and absolute error 2e-7; 0 below -88.4.
ONNXLET_INLINE f32x4 sigmoid(f32x4 x) { return held(1.0F) / one_plus_exp2(x * held(-kLog2e)); }

// Relative error 5e-7. The quotient passes 1 before the argument is cut off, so the limits are
// exact.
ONNXLET_INLINE f32x4 tanh(f32x4 x) {
  x = clamp(x, -12.0F, 12.0F);
  const f32x4 square = x * x;
  const f32x4 above =
      polynomial(square, 1.0F, 0.133810192F, 0.00349558005F, 2.06089499e-05F, 1.33544757e-08F);
  const f32x4 below =
      polynomial(square, 1.0F, 0.467143357F, 0.0258769523F, 0.000328562164F, 7.77648268e-07F);
  return clamp(x * above / below, -1.0F, 1.0F);
}

// Relative error 6e-7, with exact limits as in tanh.
ONNXLET_INLINE f32x4 erf(f32x4 x) {
  x = clamp(x, -5.0F, 5.0F);
  const f32x4 square = x * x;
  const f32x4 above = polynomial(square, 1.12837911F, 0.193546981F, 0.0531019829F, 0.00388342235F,
                                 0.000284566951F, 1.98675798e-06F);
  const f32x4 below = polynomial(square, 1.0F, 0.50485909F, 0.115350775F, 0.015207408F,
                                 0.00118558889F, 3.74199808e-05F);
  return clamp(x * above / below, -1.0F, 1.0F);
}

// x P(X <= x) for a standard normal X, as max(x, 0) - |x| P(X > |x|), which cancels nowhere.
// The error is under 5e-7 min(|x|, 1) + 1e-7 of the result. As in the formula, -infinity gives NaN.
ONNXLET_INLINE f32x4 gelu(f32x4 x) {
  // The logarithm of the tail is -127 here, which makes the tail 0.
  constexpr float kEnd = 13;
  const f32x4 magnitude = abs(at_most(x, held(kEnd)));
  const f32x4 log2_tail =
      polynomial(at_most(magnitude, held(kEnd)), -1.0F, -1.15112185F, -0.459041119F, -0.0530292541F,
                 0.00782546774F, -0.000690294197F, 2.40189347e-05F);
  return at_least(x, splat(0.0F)) - magnitude * exp2_in_range(log2_tail);
}

}  // namespace onnxlet::simd
