#include "kernels/elementwise/unary.h"

#include <iterator>

#include "kernels/simd/lanes.h"
#include "kernels/simd/registers.h"
#include "kernels/simd/vector_loop.h"
#include "kernels/simd/vector_math.h"

namespace onnxlet {
namespace {

using namespace simd;
using Kind = UnaryFunction::Kind;

#ifdef __wasm_simd128__
ONNXLET_INLINE bool any(i32x4 mask) { return wasm_v128_any_true(as<v128_t>(mask)); }
ONNXLET_INLINE f32x4 root(f32x4 x) { return as<f32x4>(wasm_f32x4_sqrt(as<v128_t>(x))); }
ONNXLET_INLINE f32x4 round_down(f32x4 x) { return as<f32x4>(wasm_f32x4_floor(as<v128_t>(x))); }
#else
bool any(i32x4 mask) { return __builtin_reduce_or(mask) != 0; }
f32x4 root(f32x4 x) {
  return f32x4{std::sqrt(x[0]), std::sqrt(x[1]), std::sqrt(x[2]), std::sqrt(x[3])};
}
f32x4 round_down(f32x4 x) {
  return f32x4{std::floor(x[0]), std::floor(x[1]), std::floor(x[2]), std::floor(x[3])};
}
#endif

// What is left of angles after so many quarter turns, where float32 has too few digits to tell.
[[gnu::noinline]] f32x4 rest_of_large(f32x4 angle, f32x4 turns) {
  using f64x4 [[gnu::vector_size(32)]] = double;
  const f64x4 whole = __builtin_convertvector(turns, f64x4) * (std::numbers::pi / 2);
  return __builtin_convertvector(__builtin_convertvector(angle, f64x4) - whole, f32x4);
}

// sin(x + quarter_turns * pi / 2), with an absolute error under 2e-7.
[[gnu::noinline]] void sine(const float* x, float* y, size_t count, int quarter_turns) {
  constexpr float kLargest = 1e5F;  // beyond it, pi needs more digits than a double has
  const f32x4 rounder = held(0x1.8p23F);
  const f32x4 per_turn = held(2 / std::numbers::pi_v<float>);
  // Parts of -pi / 2. The first two are so short that their products with a small angle's turns are
  // exact.
  const f32x4 parts[] = {held(-0x1.92p0F), held(-0x1.fb4p-12F), held(-0x1.4442d2p-24F)};
  const f32x4 small = held(1024);
  const f32x4 odds[] = {held(-1.0F / 6), held(1.0F / 120), held(-1.0F / 5040), held(1.0F / 362880)};
  const f32x4 evens[] = {held(-0.5F), held(1.0F / 24), held(-1.0F / 720), held(1.0F / 40320)};
  const f32x4 one = held(1);
  const auto of = [&](f32x4 r, f32x4 shifted) __attribute__((always_inline)) {
    const f32x4 square = r * r;
    const auto series = [&](const f32x4* c) {
      return madd(madd(madd(madd(c[3], square, c[2]), square, c[1]), square, c[0]), square, one);
    };
    const u32x4 quadrant = as<u32x4>(shifted) + quarter_turns;
    const f32x4 magnitude =
        select(as<i32x4>(quadrant << 31) >> 31, series(evens), r * series(odds));
    return as<u32x4>(magnitude) ^ (quadrant >> 1 << 31);
  };
  ROLLED for (size_t i = 0; i < count; i += 4) {
    const f32x4 angle = load(x + i);
    const f32x4 shifted = angle * per_turn + rounder;
    const f32x4 turns = shifted - rounder;
    const f32x4 rest = madd(turns, parts[2], madd(turns, parts[1], madd(turns, parts[0], angle)));
    const i32x4 is_large = abs(angle) > small;
    if (!any(is_large)) [[likely]] {
      store(y + i, of(rest, shifted));
      continue;
    }
    store(y + i, of(select(is_large, rest_of_large(angle, turns), rest), shifted));
    ROLLED for (size_t lane = 0; lane < 4; ++lane) {
      const double large = angle[lane];
      if (!(std::fabs(large) > kLargest)) continue;
      y[i + lane] = static_cast<float>(quarter_turns == 0 ? std::sin(large) : std::cos(large));
    }
  }
}

// max(x, 0) + log(1 + e^-|x|), the logarithm by the series of 2 atanh(s).
ONNXLET_INLINE f32x4 softplus(f32x4 x) {
  const f32x4 e = simd::exp(-abs(x));
  const f32x4 twice_s = e / madd(e, held(0.5F), held(1));
  const f32x4 series = polynomial(twice_s * twice_s * held(0.25F), 1.0F, 1.0F / 3, 1.0F / 5,
                                  1.0F / 7, 1.0F / 9, 1.0F / 11, 1.0F / 13);
  return madd(twice_s, series, at_least(x, splat(0.0F)));
}

ONNXLET_INLINE f32x4 selu(f32x4 x, f32x4 alpha, f32x4 gamma) {
  // Near zero, e^x - 1 would cancel.
  const f32x4 series = x * polynomial(x, 1.0F, 0.5F, 1.0F / 6, 1.0F / 24, 1.0F / 120, 1.0F / 720);
  const f32x4 negative = select(x > held(-0.25F), series, exp_nonpositive(x) - held(1));
  return gamma * select(x < 0.0F, alpha * negative, x);
}

ONNXLET_INLINE f32x4 sign(f32x4 x) {
  return select(x > 0.0F, splat(1.0F), select(x < 0.0F, splat(-1.0F), abs(x)));
}

// In the order of Kind, from Neg on.
constexpr VectorLoop kLoops[] = {
    vector_loop([](f32x4 x) { return -x; }),
    vector_loop([](f32x4 x) { return abs(x); }),
    vector_loop([](f32x4 x) { return root(x); }),
    vector_loop([](f32x4 x) { return 1.0F / x; }),
    vector_loop([](f32x4 x) { return round_down(x); }),
    vector_loop([](f32x4 x) { return -round_down(-x); }),
    vector_loop([](f32x4 x) { return nearest(x); }),
    vector_loop([](f32x4 x) { return simd::exp(x); }),
    vector_loop([](f32x4 x) { return simd::log(x); }),
    vector_loop([](f32x4 x) { return simd::erf(x); }),
    [](const float* x, float* y, size_t count, float, float) { sine(x, y, count, 0); },
    [](const float* x, float* y, size_t count, float, float) { sine(x, y, count, 1); },
    vector_loop([](f32x4 x) { return softplus(x); }),
    vector_loop([](f32x4 x, f32x4 alpha, f32x4 gamma) { return selu(x, alpha, gamma); }),
    vector_loop([](f32x4 x) { return x * x; }),
    vector_loop([](f32x4 x) { return x * x * x; }),
    vector_loop([](f32x4 x) { return abs(select(x == -INFINITY, x, root(x))); }),
    vector_loop([](f32x4 x, f32x4 alpha, f32x4) { return 1.0F / root(x + alpha); }),
    vector_loop([](f32x4 x) { return sign(x); }),
    vector_loop([](f32x4 x) { return x / (abs(x) + 1.0F); }),
    vector_loop([](f32x4 x, f32x4 alpha, f32x4) { return select(x > alpha, x, splat(0.0F)); }),
    vector_loop([](f32x4 x) { return select(x == x, splat(0.0F), splat(1.0F)); }),
};
static_assert(std::size(kLoops) ==
              static_cast<size_t>(Kind::IsInf) - static_cast<size_t>(Kind::Neg));

}  // namespace

void map_floats(const UnaryFunction& function, const float* x, float* y, size_t count) {
  const auto [kind, alpha, beta] = function;
  if (kind < Kind::Neg) {
    activate({static_cast<Activation::Kind>(kind), alpha, beta}, x, y, count);
    return;
  }
  const size_t index = static_cast<size_t>(kind) - static_cast<size_t>(Kind::Neg);
  run_vector_loop(kLoops[index], x, y, count, alpha, beta);
}

}  // namespace onnxlet
