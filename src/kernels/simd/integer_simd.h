// The integer vector instructions that quantized kernels share. Only kernel sources include this.
#pragma once

#include <algorithm>
#include <array>

#include "kernels/simd/copy_run.h"
#include "kernels/simd/registers.h"
#include "kernels/simd/simd.h"

namespace onnxlet::simd {

using i8x8 [[gnu::vector_size(8)]] = int8_t;

// Eight int8 values.
ONNXLET_INLINE i16x8 load_shorts(const void* source) {
#ifdef __wasm_simd128__
  return as<i16x8>(wasm_i16x8_load8x8(source));
#else
  return __builtin_convertvector(load<i8x8>(source), i16x8);
#endif
}

ONNXLET_INLINE i16x8 widen_low(i8x16 x) {
  return __builtin_convertvector(__builtin_shufflevector(x, x, 0, 1, 2, 3, 4, 5, 6, 7), i16x8);
}

ONNXLET_INLINE i16x8 widen_high(i8x16 x) {
  return __builtin_convertvector(__builtin_shufflevector(x, x, 8, 9, 10, 11, 12, 13, 14, 15),
                                 i16x8);
}

ONNXLET_INLINE i16x8 interleave_low(i16x8 a, i16x8 b) {
  return __builtin_shufflevector(a, b, 0, 8, 1, 9, 2, 10, 3, 11);
}

ONNXLET_INLINE i16x8 interleave_high(i16x8 a, i16x8 b) {
  return __builtin_shufflevector(a, b, 4, 12, 5, 13, 6, 14, 7, 15);
}

// Lane i is a[2i] b[2i] + a[2i + 1] b[2i + 1].
ONNXLET_INLINE u32x4 dot_pairs(i16x8 a, i16x8 b) {
#ifdef __wasm_simd128__
  return as<u32x4>(wasm_i32x4_dot_i16x8(as<v128_t>(a), as<v128_t>(b)));
#else
  u32x4 sums{};
  for (int i = 0; i < 8; ++i) sums[i / 2] += a[i] * b[i];
  return sums;
#endif
}

// The next two leave to the engine whether `b` is signed, and whether a sum of two products
// saturates at 16 bits. Native builds have them so that sanitizers see their callers.
#if defined(__wasm_relaxed_simd__) || !defined(__wasm__)
inline constexpr bool kHasByteDot = true;
#else
inline constexpr bool kHasByteDot = false;
#endif

// Lane i is a[2i] b[2i] + a[2i + 1] b[2i + 1].
ONNXLET_INLINE i16x8 dot_pairs(i8x16 a, i8x16 b) {
#ifdef __wasm_relaxed_simd__
  return as<i16x8>(wasm_i16x8_relaxed_dot_i8x16_i7x16(as<v128_t>(a), as<v128_t>(b)));
#else
  i16x8 sums{};
  for (int i = 0; i < 16; ++i) sums[i / 2] = static_cast<int16_t>(sums[i / 2] + a[i] * b[i]);
  return sums;
#endif
}

// Adds four products to each lane.
ONNXLET_INLINE u32x4 dot_quads(i8x16 a, i8x16 b, u32x4 sums) {
#ifdef __wasm_relaxed_simd__
  return as<u32x4>(
      wasm_i32x4_relaxed_dot_i8x16_i7x16_add(as<v128_t>(a), as<v128_t>(b), as<v128_t>(sums)));
#else
  for (int i = 0; i < 16; ++i) sums[i / 4] += a[i] * b[i];
  return sums;
#endif
}

// These saturate.
ONNXLET_INLINE i16x8 narrow(i32x4 low, i32x4 high) {
#ifdef __wasm_simd128__
  return as<i16x8>(wasm_i16x8_narrow_i32x4(as<v128_t>(low), as<v128_t>(high)));
#else
  i16x8 result{};
  for (int i = 0; i < 8; ++i) result[i] = std::clamp((i < 4 ? low : high)[i % 4], -32768, 32767);
  return result;
#endif
}

ONNXLET_INLINE i8x16 narrow(i16x8 low, i16x8 high) {
#ifdef __wasm_simd128__
  return as<i8x16>(wasm_i8x16_narrow_i16x8(as<v128_t>(low), as<v128_t>(high)));
#else
  i8x16 result{};
  for (int i = 0; i < 16; ++i) result[i] = std::clamp<int>((i < 8 ? low : high)[i % 8], -128, 127);
  return result;
#endif
}

ONNXLET_INLINE i8x16 narrow(const i32x4 (&lanes)[4]) {
  return narrow(narrow(lanes[0], lanes[1]), narrow(lanes[2], lanes[3]));
}

ONNXLET_INLINE i8x16 smaller(i8x16 a, i8x16 b) {
#ifdef __wasm_simd128__
  return as<i8x16>(wasm_i8x16_min(as<v128_t>(a), as<v128_t>(b)));
#else
  for (int i = 0; i < 16; ++i) a[i] = std::min(a[i], b[i]);
  return a;
#endif
}

ONNXLET_INLINE i16x8 larger(i16x8 a, i16x8 b) {
#ifdef __wasm_simd128__
  return as<i16x8>(wasm_i16x8_max(as<v128_t>(a), as<v128_t>(b)));
#else
  for (int i = 0; i < 8; ++i) a[i] = std::max(a[i], b[i]);
  return a;
#endif
}

// Flipping the top bit turns uint8 x into int8 x - 128, and back.
ONNXLET_INLINE i8x16 top_bits(bool are_set) {
  return i8x16{} + static_cast<int8_t>(are_set ? -128 : 0);
}

// Adding this to a small float leaves it, rounded to even, in the low bits.
inline constexpr float kRounder = 0x1.8p23F;
inline constexpr int32_t kRounderBits = std::bit_cast<int32_t>(kRounder);

// Stores as much of `value` as fits in `room` bytes, which is at least 1.
template <class Vector>
ONNXLET_INLINE void store_within(std::byte* target, size_t room, Vector value) {
  if (room >= sizeof value) [[likely]] {
    store(target, value);
  } else {
    const auto bytes = as<std::array<std::byte, sizeof value>>(value);
    copy_run(bytes.data(), target, room % sizeof value);
  }
}

}  // namespace onnxlet::simd
