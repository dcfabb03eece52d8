// What a product does to each result before it stores it: see shaders/epilogue.wgsl.
#pragma once

#include <optional>

#include "core/function_ref.h"
#include "gpu/dispatch.h"
#include "ops/linear/fused_tail.h"

namespace onnxlet::gpu {

// y = activation(alpha * sum + beta * bias[column] + residual), where the residual lies as y does.
struct Epilogue {
  // Binds `y`, and the rest. With four lanes, a row's length is a multiple of four.
  void set_in(Dispatch& dispatch, Lanes lanes) const;

  DeviceTensor y;
  float alpha = 1;
  float beta = 1;
  std::optional<DeviceTensor> bias{};
  std::optional<DeviceTensor> residual{};
  Activation activation{};
};

// Has `product` encode the node's product with as much of `tail` as an epilogue can do, and then
// encodes the rest. `epilogue` comes with the scales and the bias. `addend` is a bias of any other
// shape that broadcasts.
void encode_product(EncodeCall& call, const FusedTail& tail, Epilogue epilogue,
                    FunctionRef<void(const Epilogue&)> product,
                    const std::optional<DeviceTensor>& addend = {});

}  // namespace onnxlet::gpu
