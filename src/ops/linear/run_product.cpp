#include "ops/linear/run_product.h"

#include "ops/elementwise/elementwise.h"

namespace onnxlet {

void run_product(RunCall& call, const FusedTail& tail, Product product, const Tensor* addend) {
  Tensor& y = call.output();
  const Tensor* residual =
      call.has(FusedTail::kResidual) ? &call.input(FusedTail::kResidual) : nullptr;
  if (!addend && tail.is_in_step(call, y.shape())) {
    product(y, residual ? residual->data<float>() : nullptr, tail.activation);
    return;
  }
  Tensor sum = residual ? call.temporary(y.type(), tail.product) : y;
  product(sum, nullptr, {});
  if (addend) combine(call, BinaryKind::Add, sum, *addend, sum);
  if (residual) combine(call, BinaryKind::Add, sum, *residual, y);
  if (tail.activation.kind != Activation::Kind::None) {
    activate(tail.activation, y.data<float>(), y.data<float>(), y.size());
  }
}

}  // namespace onnxlet
