#include "ops/linear/fused_tail.h"

#include "ops/elementwise/elementwise.h"

namespace onnxlet {

void FusedTail::declare(ReshapeCall& call, const Shape& product) {
  product_ = product;
  call.require_same_type(0, 1);
  call.declare(0, call.type(0),
               call.has(kResidual) ? broadcast(product, call.shape(kResidual)) : product);
}

void FusedTail::run(RunCall& call, Product product, const Tensor* addend) const {
  Tensor& y = call.output();
  const Tensor* residual = call.has(kResidual) ? &call.input(kResidual) : nullptr;
  if (!addend && (!residual || (residual->size() == y.size() && product_ == y.shape()))) {
    product(y, residual ? residual->data<float>() : nullptr, activation_);
    return;
  }
  Tensor sum = residual ? call.temporary(y.type(), product_) : y;
  product(sum, nullptr, {});
  if (addend) combine(call, BinaryKind::Add, sum, *addend, sum);
  if (residual) combine(call, BinaryKind::Add, sum, *residual, y);
  if (activation_.kind != Activation::Kind::None) {
    activate(activation_, y.data<float>(), y.data<float>(), y.size());
  }
}

Activation named_activation(NodeReader& node, float alpha, float beta) {
  using enum Activation::Kind;
  constexpr Activation::Kind kKinds[] = {None,      Relu,    Clip,  LeakyRelu, HardSigmoid,
                                         HardSwish, Sigmoid, Swish, Tanh};
  const Activation::Kind kind = kKinds[node.choice(
      "activation", "|Relu|Clip|LeakyRelu|HardSigmoid|HardSwish|Sigmoid|Silu|Tanh")];
  if (kind == Swish) return {kind, 1};
  return kind == HardSwish ? Activation{kind, 1.0F / 6, 0.5F} : Activation{kind, alpha, beta};
}

}  // namespace onnxlet
