// Steers what the compiler hands to a WebAssembly engine, whose own compiler rearranges little.
#pragma once

#include <bit>

#include "kernels/simd/simd.h"

#define UNROLLED _Pragma("GCC unroll 64")
#define ROLLED _Pragma("GCC unroll 1")

namespace onnxlet {

// Hides what the compiler knows of a value, at no cost. A pointer that is pinned in a loop is kept
// as a pointer, so constant offsets from it become part of the loads and stores.
template <class... Values>
ONNXLET_INLINE void pin([[maybe_unused]] Values&... values) {
#ifdef __wasm_simd128__
  ([](auto& value) { asm("" : "+r"(value)); }(values), ...);
#endif
}

// Binaryen, which optimizes the linked module, sees through `pin`, but does not know what is in
// memory.
extern const int32_t kHiddenZero;

// A constant that is made once, before the loop that uses it, and then stays in a register or on
// the stack. V8 builds a literal one anew in each iteration, with three instructions.
template <class Vector = simd::u32x4>
ONNXLET_INLINE Vector held_bits(uint32_t each_lane) {
  auto lanes = simd::as<simd::f32x4>(simd::splat(static_cast<int32_t>(each_lane) ^ kHiddenZero));
  pin(lanes);
  return simd::as<Vector>(lanes);
}

ONNXLET_INLINE simd::f32x4 held(float constant) {
  return held_bits<simd::f32x4>(std::bit_cast<uint32_t>(constant));
}

}  // namespace onnxlet
