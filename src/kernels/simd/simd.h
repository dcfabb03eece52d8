// 128-bit vectors, for SIMD128, relaxed SIMD and native builds. Only kernel sources include this,
// since only they are compiled once for each SIMD level.
//
// The types are the compiler's own: +, -, *, /, comparisons, shifts and [] work lane by lane.
#pragma once

#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>

#ifdef __wasm_simd128__
#include <wasm_simd128.h>
#endif

#define ONNXLET_INLINE [[gnu::always_inline]] inline

namespace onnxlet::simd {

using f32x4 [[gnu::vector_size(16)]] = float;
using f64x2 [[gnu::vector_size(16)]] = double;
using i64x2 [[gnu::vector_size(16)]] = int64_t;
using i32x4 [[gnu::vector_size(16)]] = int32_t;
using u32x4 [[gnu::vector_size(16)]] = uint32_t;
using i16x8 [[gnu::vector_size(16)]] = int16_t;
using u16x8 [[gnu::vector_size(16)]] = uint16_t;
using i8x16 [[gnu::vector_size(16)]] = int8_t;
using u8x16 [[gnu::vector_size(16)]] = uint8_t;

#ifdef __wasm_relaxed_simd__
inline constexpr bool kRelaxed = true;
#else
inline constexpr bool kRelaxed = false;
#endif

// The WebGPU build's kernels run only what has no shader, and leave out methods that just save
// time.
#ifdef ONNXLET_SMALL
inline constexpr bool kIsForSpeed = false;
#else
inline constexpr bool kIsForSpeed = true;
#endif

// The same bits as another vector type.
template <class To, class From>
ONNXLET_INLINE To as(From vector) {
  return std::bit_cast<To>(vector);
}

// Loads and stores need no alignment.
template <class Vector = f32x4>
ONNXLET_INLINE Vector load(const void* source) {
  Vector vector;
  std::memcpy(&vector, source, sizeof vector);
  return vector;
}

template <class Vector>
ONNXLET_INLINE void store(void* target, Vector vector) {
  std::memcpy(target, &vector, sizeof vector);
}

// Stores the first 0 to 3 lanes.
ONNXLET_INLINE void store_partial(float* target, f32x4 vector, size_t count) {
  if (count > 0) target[0] = vector[0];
  if (count > 1) target[1] = vector[1];
  if (count > 2) target[2] = vector[2];
}

ONNXLET_INLINE f32x4 splat(float value) { return f32x4{value, value, value, value}; }
ONNXLET_INLINE i32x4 splat(int32_t value) { return i32x4{value, value, value, value}; }

// a * b + c, with one rounding or two.
ONNXLET_INLINE f32x4 madd(f32x4 a, f32x4 b, f32x4 c) {
#ifdef __wasm_relaxed_simd__
  return as<f32x4>(wasm_f32x4_relaxed_madd(as<v128_t>(a), as<v128_t>(b), as<v128_t>(c)));
#else
  return a * b + c;
#endif
}

// `mask` is the result of a comparison.
ONNXLET_INLINE f32x4 select(i32x4 mask, f32x4 if_set, f32x4 if_clear) {
#ifdef __wasm_relaxed_simd__
  return as<f32x4>(
      wasm_i32x4_relaxed_laneselect(as<v128_t>(if_set), as<v128_t>(if_clear), as<v128_t>(mask)));
#else
  return as<f32x4>((mask & as<i32x4>(if_set)) | (~mask & as<i32x4>(if_clear)));
#endif
}

// One instruction each. A NaN in `x` stays, and one in `bound` is ignored.
ONNXLET_INLINE f32x4 at_least(f32x4 x, f32x4 bound) {
#ifdef __wasm_simd128__
  return as<f32x4>(wasm_f32x4_pmax(as<v128_t>(x), as<v128_t>(bound)));
#else
  return select(x < bound, bound, x);
#endif
}

ONNXLET_INLINE f32x4 at_most(f32x4 x, f32x4 bound) {
#ifdef __wasm_simd128__
  return as<f32x4>(wasm_f32x4_pmin(as<v128_t>(x), as<v128_t>(bound)));
#else
  return select(bound < x, bound, x);
#endif
}

ONNXLET_INLINE f32x4 abs(f32x4 x) { return as<f32x4>(as<i32x4>(x) & INT32_MAX); }

// To the nearest whole number, ties to even.
ONNXLET_INLINE f32x4 nearest(f32x4 x) {
#ifdef __wasm_simd128__
  return as<f32x4>(wasm_f32x4_nearest(as<v128_t>(x)));
#else
  return f32x4{std::nearbyint(x[0]), std::nearbyint(x[1]), std::nearbyint(x[2]),
               std::nearbyint(x[3])};
#endif
}

ONNXLET_INLINE f32x4 to_float(i32x4 x) { return __builtin_convertvector(x, f32x4); }

ONNXLET_INLINE float sum_lanes(f32x4 x) {
  x += __builtin_shufflevector(x, x, 2, 3, 0, 1);
  return x[0] + x[1];
}

// Rows become columns.
ONNXLET_INLINE void transpose(f32x4& a, f32x4& b, f32x4& c, f32x4& d) {
  const f32x4 ab_low = __builtin_shufflevector(a, b, 0, 4, 1, 5);
  const f32x4 ab_high = __builtin_shufflevector(a, b, 2, 6, 3, 7);
  const f32x4 cd_low = __builtin_shufflevector(c, d, 0, 4, 1, 5);
  const f32x4 cd_high = __builtin_shufflevector(c, d, 2, 6, 3, 7);
  a = __builtin_shufflevector(ab_low, cd_low, 0, 1, 4, 5);
  b = __builtin_shufflevector(ab_low, cd_low, 2, 3, 6, 7);
  c = __builtin_shufflevector(ab_high, cd_high, 0, 1, 4, 5);
  d = __builtin_shufflevector(ab_high, cd_high, 2, 3, 6, 7);
}

}  // namespace onnxlet::simd
