// Between floats and the integers that stand for them. Inputs may be read 64 bytes past their end.
#pragma once

#include "core/dtype.h"

namespace onnxlet {

// Integer q stands for (q - zero) * scale.
struct Grid {
  const float* scales;
  const float* zeros;
  bool varies = false;  // from each element to the next; otherwise the first serves all
};

// Into an integer type of 8 or 16 bits. It rounds to even and saturates; NaN gives the lowest
// value.
void quantize(const float* x, size_t count, const Grid& grid, DType type, void* y);

// For integers that have been converted to floats.
void dequantize_in_place(float* x, size_t count, const Grid& grid);

// The smallest range that holds 0 and every element but NaNs.
struct ValueRange {
  float low = 0;
  float high = 0;
};
ValueRange range_of(const float* x, size_t count);

// What bytes stand for, all over a tensor.
struct ByteGrid {
  bool operator==(const ByteGrid&) const = default;

  float scale;
  int32_t zero;
};

// The one that spreads uint8 over a range, as DynamicQuantizeLinear has it.
ByteGrid grid_over(ValueRange range);

void dequantize_bytes(const std::byte* x, size_t count, DType type, ByteGrid grid, float* y);

// The quantized sum of what a and b stand for. All three have this type.
struct ByteSum {
  DType type;
  ByteGrid a;
  ByteGrid b;
  ByteGrid y;
};
void add_bytes(const ByteSum& sum, const std::byte* a, const std::byte* b, std::byte* y,
               size_t count);

// y[i] = table[x[i]]. y may be x.
void look_up(const std::byte* table, const std::byte* x, std::byte* y, size_t count);

}  // namespace onnxlet
