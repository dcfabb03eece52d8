// What follows a matrix product or a convolution: y = activation(product + residual).
#pragma once

#include "kernels/elementwise/activation.h"
#include "ops/op.h"

namespace onnxlet {

// The kernel's epilogue does all of it if the residual has the product's shape. Otherwise it takes
// further passes, which broadcast.
class FusedTail {
 public:
  static constexpr size_t kResidual = 3;  // the input

  // Computes activation(product + residual) into y, whose shape the residual has unless it is null.
  using Product = FunctionRef<void(Tensor& y, const float* residual, Activation activation)>;

  explicit FusedTail(Activation activation) : activation_(activation) {}

  // Declares the output, which has the type of the first input.
  void declare(ReshapeCall& call, const Shape& product);

  // `addend` is one more term that the kernel cannot add. It has the output's type.
  void run(RunCall& call, Product product, const Tensor* addend = nullptr) const;

 private:
  Activation activation_;
  Shape product_;
};

// The `activation` of onnxruntime's FusedConv, with its parameters.
Activation named_activation(NodeReader& node, float alpha, float beta);

}  // namespace onnxlet
