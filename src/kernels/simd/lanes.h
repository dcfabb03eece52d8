// Four narrow integers to and from the lanes of a vector.
#pragma once

#include "kernels/simd/simd.h"

namespace onnxlet::simd {

template <class Narrow>
ONNXLET_INLINE i32x4 load_widened(const void* source) {
  using Four [[gnu::vector_size(4 * sizeof(Narrow))]] = Narrow;
  return __builtin_convertvector(load<Four>(source), i32x4);
}

// The low 16 bits of each lane.
ONNXLET_INLINE int64_t low_halves(u32x4 lanes) {
  const auto halves = as<u16x8>(lanes);
  return as<i64x2>(__builtin_shufflevector(halves, halves, 0, 2, 4, 6, 0, 2, 4, 6))[0];
}

// The result of a comparison as four bytes of 0 or 1.
ONNXLET_INLINE int32_t to_bools(i32x4 mask) {
  const auto bytes = as<u8x16>(mask);
  const u8x16 packed =
      __builtin_shufflevector(bytes, bytes, 0, 4, 8, 12, 0, 4, 8, 12, 0, 4, 8, 12, 0, 4, 8, 12);
  return as<i32x4>(packed)[0] & 0x01010101;
}

// Keeps the first `count` lanes, and takes the others from `filler`.
ONNXLET_INLINE f32x4 first_lanes(f32x4 x, size_t count, f32x4 filler) {
  return select(i32x4{0, 1, 2, 3} < static_cast<int32_t>(count), x, filler);
}

}  // namespace onnxlet::simd
