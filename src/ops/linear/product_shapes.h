// NumPy's rule for the shapes of a matrix product.
#pragma once

#include "ops/inference.h"

namespace onnxlet {

// Throws if the operands do not fit each other.
struct ProductShapes {
  ProductShapes(const Shape& given_a, const Shape& given_b);

  // The operands as matrices: a vector is a row of A, or a column of B.
  Shape a;
  Shape b;
  Shape batch;
  Shape result;  // without the axis that a vector has gained
};

// What is known of the result. Of a product with a vector, nothing is.
Dims product_dims(const Dims& a, const Dims& b);

}  // namespace onnxlet
