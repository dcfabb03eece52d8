// A batch of products of dense matrices, of any number type but the halves.
#pragma once

#include "ops/call.h"

namespace onnxlet {

// [batches, rows, depth] times [batches, depth, columns], or [batches, columns, depth] transposed.
struct BatchedProduct {
  size_t batches;
  size_t rows;
  size_t depth;
  size_t columns;
  bool transposes_b;
};

// The three tensors have one type. Integers wrap around.
void multiply_batches(const RunCall& call, const BatchedProduct& sizes, const Tensor& a,
                      const Tensor& b, Tensor& result);

}  // namespace onnxlet
