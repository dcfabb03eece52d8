#include "ops/stand_ins.h"

namespace onnxlet {
namespace {

DType stand_in_for(DType type, Traits traits) {
  if ((traits & kFloatsAsDouble) != 0 && is_in(type, kFloats)) return DType::Float64;
  if ((traits & kHalfAsFloat) != 0 && is_in(type, kHalves)) return DType::Float32;
  if ((traits & kDoubleAsFloat) != 0 && type == DType::Float64) return DType::Float32;
  if ((traits & kPackedAsBytes) != 0 && is_in(type, kPacked)) return DType::Uint8;
  return type;
}

}  // namespace

bool StandIns::are_needed(Traits traits, Call::Inputs inputs) {
  for (const Value* input : inputs) {
    if (!input || !input->is_tensor()) continue;
    const DType type = input->header().type();
    if (stand_in_for(type, traits) != type) return true;
  }
  return false;
}

StandIns::StandIns(Traits traits, Call::Inputs inputs, const RunCall* call)
    : call_(call), values_(inputs.size()), pointers_(inputs.begin(), inputs.end()) {
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (!inputs[i] || !inputs[i]->is_tensor()) continue;
    const Tensor& tensor = inputs[i]->tensor();
    const DType type = stand_in_for(tensor.type(), traits);
    // An operator's outputs follow its first floating-point input, not a later scale or region.
    if (original_ == DType::Undefined && is_in(tensor.type(), kFloats | kPacked)) {
      original_ = tensor.type();
      stand_in_ = type;
    }
    if (type == tensor.type()) continue;
    values_[i] = recode(tensor, type);
    pointers_[i] = &values_[i];
  }
}

StandIns::~StandIns() = default;

void StandIns::restore(Tensor& output) const {
  if (output.type() == stand_in_ && stand_in_ != original_) output = recode(output, original_);
}

Tensor StandIns::recode(const Tensor& tensor, DType type) const {
  if (!tensor.has_data()) return {type, tensor.shape(), Buffer()};
  if (!is_in(type, kPacked) && !is_in(tensor.type(), kPacked)) {
    return call_ ? call_->converted(tensor, type) : converted(tensor, type);
  }
  Tensor result = Tensor::zeros(type, tensor.shape());
  for (size_t i = 0; i < tensor.size(); ++i) {
    store_bits(type, result.raw(), i, load_bits(tensor.type(), tensor.raw(), i));
  }
  return result;
}

}  // namespace onnxlet
