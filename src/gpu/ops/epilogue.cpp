#include "gpu/ops/epilogue.h"

#include "gpu/ops/formula.h"

namespace onnxlet::gpu {

void Epilogue::set_in(Dispatch& dispatch, Lanes lanes) const {
  if (bias) dispatch.read("bias", *bias, lanes);
  if (residual) dispatch.read("residual", *residual, lanes);
  const bool has_affine = activation.takes_affine();
  dispatch.write("y", y, lanes)
      .set("alpha", alpha)
      .set("beta", beta)
      .set("activation_alpha", activation.alpha)
      .set("activation_beta", activation.beta)
      .set("scale", has_affine ? activation.scale : 1.0F)
      .set("shift", has_affine ? activation.shift : 0.0F)
      .define("WIDE_RESULTS", lanes == Lanes::Four);
  if (activation) dispatch.define("ACTIVATION", wgsl_name(as_unary(activation).kind));
}

void encode_product(EncodeCall& call, const FusedTail& tail, Epilogue epilogue,
                    FunctionRef<void(const Epilogue&)> product,
                    const std::optional<DeviceTensor>& addend) {
  const DeviceTensor y = call.output();
  const bool has_residual = call.has(FusedTail::kResidual);
  if (!addend && tail.is_in_step(call, y.shape)) {
    epilogue.y = y;
    epilogue.activation = tail.activation;
    if (has_residual) epilogue.residual = call.input(FusedTail::kResidual);
    product(epilogue);
    return;
  }
  epilogue.y = call.temporary(DType::Float32, tail.product);
  product(epilogue);
  Formula formula(call, y.shape);
  std::string sum = formula.operand(epilogue.y);
  if (addend) {
    const std::string beta = formula.number(epilogue.beta);
    sum = formula.let(format("{} + {} * {}", sum, beta, formula.operand(*addend)));
  }
  if (has_residual) sum = formula.apply(BinaryKind::Add, sum, formula.input(FusedTail::kResidual));
  formula.store(formula.apply(tail.activation, sum), y);
}

}  // namespace onnxlet::gpu
