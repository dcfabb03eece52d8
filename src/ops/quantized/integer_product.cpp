#include "ops/quantized/integer_product.h"

namespace onnxlet {

IntegerProduct::IntegerProduct(NodeReader& node, const Signature& signature)
    : inputs_(signature), activation_(node.node().activation) {}

const char* IntegerProduct::name_of(Role role) {
  constexpr const char* kNames[] = {"the input",
                                    "the weights",
                                    "the input's zero point",
                                    "the weights' zero point",
                                    "the input's scale",
                                    "the output's scale",
                                    "the output's zero point",
                                    "the weights' scale",
                                    "the bias",
                                    "the bias"};
  return kNames[role];
}

DType IntegerProduct::check_types(const ReshapeCall& call) const {
  for (uint8_t role = 0; role < kRoleCount; ++role) {
    if (!call.has(inputs_[role])) continue;
    const DType type = call.type(inputs_[role]);
    TypeSet allowed = types(role == kOffset ? DType::Int32 : real_type_);
    if (role == kX || role == kW || role == kYZero) allowed = kBytes;
    if (role == kXZero || role == kWZero) allowed = types(call.type(inputs_[role - kXZero]));
    require(is_in(type, allowed), "{} may not have type {} here", name_of(Role{role}), type);
  }
  if (call.has(inputs_[kYZero])) return call.type(inputs_[kYZero]);
  if (call.has(inputs_[kYScale])) return DType::Uint8;
  return call.has(inputs_[kWScale]) ? real_type_ : DType::Int32;
}

DType IntegerProduct::inferred_type(const InferCall& call) const {
  if (call.has(inputs_[kYZero])) return call.type(inputs_[kYZero]);
  if (call.has(inputs_[kYScale])) return DType::Uint8;
  return call.has(inputs_[kWScale]) ? call.type(inputs_[kWScale]) : DType::Int32;
}

}  // namespace onnxlet
