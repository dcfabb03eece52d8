// MatMul for the operators that are made of it, or that follow its rules.
#pragma once

#include "ops/call.h"

namespace onnxlet {

// NumPy's rule for the shapes of a product. Throws if the operands do not fit each other.
struct ProductShapes {
  ProductShapes(const Shape& given_a, const Shape& given_b);

  // The operands as matrices: a vector is a row of A, or a column of B.
  Shape a;
  Shape b;
  Shape batch;
  Shape result;  // without the axis that a vector has gained
};

// The product in a temporary. Both have one number type, which is not a half, and no size of 0.
Tensor matmul(const RunCall& call, const Tensor& a, const Tensor& b, bool transposes_b);

}  // namespace onnxlet
