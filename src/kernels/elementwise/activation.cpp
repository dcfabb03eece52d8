#include "kernels/elementwise/activation.h"

#include "kernels/simd/vector_loop.h"
#include "kernels/simd/vector_math.h"

namespace onnxlet {
namespace {

using namespace simd;

ONNXLET_INLINE f32x4 hard_sigmoid(f32x4 x, f32x4 alpha, f32x4 beta) {
  return clamp(madd(x, alpha, beta), 0.0F, 1.0F);
}

// (1 + tanh(u)) / 2 is sigmoid(2 u).
ONNXLET_INLINE f32x4 gelu_tanh(f32x4 x) {
  constexpr float kScale = -2 * 0.797884561F * kLog2e;
  return x / one_plus_exp2(x * polynomial(x * x, kScale, kScale * 0.044715F));
}

// tanh(log(1 + e)) is n / (n + 2) with n = e (e + 2).
ONNXLET_INLINE f32x4 mish(f32x4 x) {
  const f32x4 e = exp2_in_range(clamp(x * held(kLog2e), -127.0F, 32.0F));
  const f32x4 n = e * (e + held(2));
  return x * (n / (n + held(2)));
}

// In the order of Activation::Kind.
constexpr VectorLoop kLoops[] = {
    vector_loop([](f32x4 x) { return x; }),
    vector_loop([](f32x4 x) { return at_least(x, splat(0.0F)); }),
    vector_loop([](f32x4 x, f32x4 low, f32x4 high) { return at_most(at_least(x, low), high); }),
    vector_loop([](f32x4 x, f32x4 alpha, f32x4) { return select(x < 0.0F, x * alpha, x); }),
    vector_loop([](f32x4 x, f32x4 alpha, f32x4 beta) { return hard_sigmoid(x, alpha, beta); }),
    vector_loop([](f32x4 x, f32x4 alpha, f32x4 beta) { return x * hard_sigmoid(x, alpha, beta); }),
    vector_loop([](f32x4 x) { return sigmoid(x); }),
    vector_loop(
        [](f32x4 x, f32x4 alpha, f32x4) { return x / one_plus_exp2(x * (alpha * -kLog2e)); }),
    vector_loop([](f32x4 x) { return simd::tanh(x); }),
    vector_loop([](f32x4 x) { return gelu(x); }),
    vector_loop([](f32x4 x) { return gelu_tanh(x); }),
    vector_loop([](f32x4 x) { return mish(x); }),
};

constexpr VectorLoop kAffine =
    vector_loop([](f32x4 x, f32x4 scale, f32x4 shift) { return madd(x, scale, shift); });

// Hard-swish is too cheap to repay a second pass for its scale and shift. Covers a multiple of
// eight.
void scaled_hard_swish(const Activation& activation, const float* x, float* y, size_t count) {
  const f32x4 alpha = splat(activation.alpha);
  const f32x4 beta = splat(activation.beta);
  const f32x4 scale = splat(activation.scale);
  const f32x4 shift = splat(activation.shift);
  ROLLED for (const float* end = x + count; x != end; x += 8, y += 8) {
    pin(x, y);
    UNROLLED for (size_t i = 0; i < 8; i += 4) {
      const f32x4 value = load(x + i);
      store(y + i, madd(value * hard_sigmoid(value, alpha, beta), scale, shift));
    }
  }
}

}  // namespace

void activate(const Activation& activation, const float* x, float* y, size_t count) {
  if (activation.kind == Activation::Kind::None && x == y) return;
  const bool is_scaled = activation.scale != 1 || activation.shift != 0;
  if (is_scaled && activation.kind == Activation::Kind::HardSwish) {
    const size_t whole = count / 8 * 8;
    scaled_hard_swish(activation, x, y, whole);
    if (whole == count) return;
    x += whole;
    y += whole;
    count -= whole;
  }
  run_vector_loop(kLoops[static_cast<size_t>(activation.kind)], x, y, count, activation.alpha,
                  activation.beta);
  if (is_scaled) run_vector_loop(kAffine, y, y, count, activation.scale, activation.shift);
}

}  // namespace onnxlet
