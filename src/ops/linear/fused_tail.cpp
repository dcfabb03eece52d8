#include "ops/linear/fused_tail.h"

namespace onnxlet {

void FusedTail::declare(ReshapeCall& call, const Shape& product_shape) {
  product = product_shape;
  call.require_same_type(0, 1);
  call.declare(0, call.type(0),
               call.has(kResidual) ? broadcast(product, call.shape(kResidual)) : product);
}

void FusedTail::infer(InferCall& call, Dims product_dims) {
  if (product_dims && call.has(kResidual)) {
    const Dims residual = call.dims(kResidual);
    product_dims = residual ? broadcast_dims(*product_dims, *residual) : residual;
  }
  call.declare(0, call.shared_type(), product_dims);
}

bool FusedTail::is_in_step(const Call& call, const Shape& output) const {
  return !call.has(kResidual) ||
         (call.shape(kResidual).count() == output.count() && product == output);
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
