// Products of floats with an n-bit matrix, in integers.
#pragma once

#include "core/workspace.h"
#include "kernels/nbit/nbit_matrix.h"

namespace onnxlet {

// What A may be rounded to, with a scale for each group of a row.
enum class Precision : uint8_t { Float, Int16, Int8 };

// What onnxruntime's attribute accuracy_level allows.
inline Precision precision_at(int64_t level) {
  return level == 1 ? Precision::Float : level == 4 ? Precision::Int8 : Precision::Int16;
}

// C = A B + bias, with A and C dense. The bias may be null. Returns the precision that it used,
// which is finer than `allowed` where that is no slower, and Float if A is not finite.
// `block_of` is as for decode_nbit_panel.
Precision nbit_gemm(size_t rows, const float* a, const NBitMatrix& b, const int32_t* block_of,
                    const float* bias, float* c, Precision allowed, Workspace& workspace);

}  // namespace onnxlet
