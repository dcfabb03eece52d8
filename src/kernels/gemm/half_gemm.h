// Products with float weights that are held in 16 bits, and widened a strip of columns at a time.
#pragma once

#include <optional>

#include "kernels/gemm/gemm.h"

namespace onnxlet {

class HalfMatrix {
 public:
  // For a dense matrix that is large enough to matter, and whose elements are all float16 values
  // or all bfloat16 values. So nothing is lost, and products are those of a PackedMatrix.
  static std::optional<HalfMatrix> of(const StridedMatrix& b);

  void multiply(size_t rows, Rows<const float> a, Rows<float> c, const Epilogue& epilogue,
                Workspace& workspace) const;

 private:
  HalfMatrix(const StridedMatrix& b, int spare_exponent_bits);

  size_t depth_;
  size_t columns_;
  int spare_exponent_bits_;
  Buffer strips_;
};

}  // namespace onnxlet
