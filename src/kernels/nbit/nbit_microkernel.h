// The innermost loops of n-bit products: rows of A, rounded to integers, times one panel of B.
#pragma once

#include "kernels/nbit/nbit_gemm.h"

namespace onnxlet {

struct RoundedGroup {
  float scale;
  float sum;  // of its integers, by which B's zero points are taken out
};

// Further rows follow without a gap.
struct RoundedRow {
  // Two 16-bit numbers in each, or two bytes twice over: a broadcast of 32 bits is a plain load.
  int32_t* pairs;
  RoundedGroup* groups;
};

// Returns whether the row is finite. If not, the target is of no use.
bool round_row(const float* row, const NBitFormat& format, Precision precision, RoundedRow target);

struct alignas(16) PanelSums {
  float columns[NBitFormat::kPanel];
};

// Stores the first `width` sums. The bias may be null.
void store_sums(const PanelSums& sums, const float* bias, float* target, size_t width);

// One row of Int16, times the codes as they are packed.
using RowKernel = void (*)(RoundedRow a, const NBitMatrix& b, size_t panel, PanelSums& sums);
RowKernel row_kernel(size_t bits);

inline constexpr size_t kNBitTileRows = 4;

// Whether tiles can multiply this matrix by Int8.
bool takes_int8(const NBitFormat& format);

// Widens a panel's codes for multiply_tile, to at most two bytes each.
void unpack_panel(const NBitMatrix& b, size_t panel, Precision precision, std::byte* target);

void multiply_tile(RoundedRow a, const NBitMatrix& b, size_t panel, Precision precision,
                   const std::byte* unpacked, PanelSums (&sums)[kNBitTileRows]);

}  // namespace onnxlet
