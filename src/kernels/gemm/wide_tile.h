// Some engines pair 128-bit operations into ones of 256 bits. A tile of two panels then fits the
// registers, and is much the faster; elsewhere it is much the slower. Engines do not tell which
// they do, so both tiles are timed. Only kernel sources include this.
#pragma once

#include "kernels/simd/simd.h"

namespace onnxlet {

inline constexpr bool kHasWideTile = simd::kRelaxed;

bool uses_wide_tile();

// Counts a product's multiply-adds, and times the tiles when there have been enough to repay that.
// Tasks may not call it.
void note_product(uint64_t work);

}  // namespace onnxlet
