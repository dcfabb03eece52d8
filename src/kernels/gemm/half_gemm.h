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
  HalfMatrix(const StridedMatrix& b, int spare_exponent_bits, float factor);

  // Returns false, with nothing done, if A is too large to take the codes' scale.
  bool multiply_rows(size_t rows, Rows<const float> a, Rows<float> c, const Epilogue& epilogue,
                     Workspace& workspace) const;

  size_t depth_;
  size_t columns_;
  int spare_exponent_bits_;
  float factor_;  // from a code to its weight
  Buffer strips_;
};

}  // namespace onnxlet
