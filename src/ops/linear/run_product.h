// Runs a product and its FusedTail on the CPU.
#pragma once

#include "ops/linear/fused_tail.h"

namespace onnxlet {

// Computes activation(product + residual) into y, whose shape the residual has unless it is null.
using Product = FunctionRef<void(Tensor& y, const float* residual, Activation activation)>;

// The kernel's epilogue does all of the tail if it can. Otherwise that takes further passes.
// `addend` is one more term that the kernel cannot add. It has the output's type.
void run_product(RunCall& call, const FusedTail& tail, Product product,
                 const Tensor* addend = nullptr);

}  // namespace onnxlet
