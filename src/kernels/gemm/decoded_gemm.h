// Products with a compressed matrix, which is decoded to floats a strip of columns at a time.
#pragma once

#include "kernels/gemm/gemm.h"

namespace onnxlet {

inline constexpr size_t kStripWidth = 16;

// Writes the strip that starts at a column into depth x kStripWidth floats, and says how it lies.
using DecodeStrip = FunctionRef<StridedMatrix(size_t column, size_t width, float* target)>;

// C = A B + bias, with A and C dense. The bias may be null.
void decoded_gemm(size_t rows, size_t depth, size_t columns, const float* a, DecodeStrip decode,
                  const float* bias, float* c, Workspace& workspace);

}  // namespace onnxlet
