// What follows a matrix product or a convolution: y = activation(product + residual).
#pragma once

#include "ops/op.h"

namespace onnxlet {

struct FusedTail {
  static constexpr size_t kResidual = 3;  // the input

  // Declares the output, which has the type of the first input.
  void declare(ReshapeCall& call, const Shape& product_shape);
  static void infer(InferCall& call, Dims product_dims);

  // Whether nothing is broadcast, so that a kernel can add the residual as it goes.
  bool is_in_step(const Call& call, const Shape& output) const;

  Activation activation;
  Shape product{};
};

// The `activation` of onnxruntime's FusedConv, with its parameters.
Activation named_activation(NodeReader& node, float alpha, float beta);

}  // namespace onnxlet
