// What becomes of the 32-bit sums of an integer product.
#pragma once

#include <limits>

#include "core/dtype.h"

namespace onnxlet {

// With real = clamp((sum + offset) * scale + bias, low, high), the output is
//   int32        the sum itself
//   float32      real
//   int8, uint8  round(real) + zero, for which the bounds must keep it within the type
// Offsets, scales and biases go by column, and may be read a panel past their end.
struct IntegerEpilogue {
  // The same for the columns from this one on.
  IntegerEpilogue from_column(size_t column) const;

  DType type;
  std::byte* data;
  size_t stride;  // in elements
  const float* scales = nullptr;
  const float* biases = nullptr;     // optional
  const int32_t* offsets = nullptr;  // optional
  float low = -std::numeric_limits<float>::infinity();
  float high = std::numeric_limits<float>::infinity();
  int32_t zero = 0;
};

// results[i] = factor * values[i * step] / divisor, where the step is 0 or 1.
void rescale_columns(const float* values, size_t step, float factor, float divisor, float* results,
                     size_t count);

// Writes a block of the output, whose sums are laid out as a StripKernel leaves them.
void finish_sums(const IntegerEpilogue& epilogue, const uint32_t* sums, size_t row, size_t rows,
                 size_t column, size_t columns);

}  // namespace onnxlet
