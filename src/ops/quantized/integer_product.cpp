#include "ops/quantized/integer_product.h"

#include <algorithm>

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
    TypeSet allowed = types(role == kOffset ? DType::Int32 : DType::Float32);
    if (role == kX || role == kW || role == kYZero) allowed = kBytes;
    if (role == kXZero || role == kWZero) allowed = types(call.type(inputs_[role - kXZero]));
    require(is_in(type, allowed), "{} may not have type {} here", name_of(Role{role}), type);
  }
  if (call.has(inputs_[kYZero])) return call.type(inputs_[kYZero]);
  if (call.has(inputs_[kYScale])) return DType::Uint8;
  return call.has(inputs_[kWScale]) ? DType::Float32 : DType::Int32;
}

const std::byte* IntegerProduct::elements(const RunCall& call, const Places& places,
                                          Role role) const {
  if (!call.has(inputs_[role])) return nullptr;
  const Tensor& tensor = call.input(inputs_[role]);
  return tensor.raw() + places[role].start * size_of(tensor.type());
}

double IntegerProduct::value(const RunCall& call, const Places& places, Role role,
                             double otherwise) const {
  const std::byte* data = elements(call, places, role);
  return data ? load_double(call.type(inputs_[role]), data, 0) : otherwise;
}

bool IntegerProduct::can_pack(const NodeReader& node, size_t columns, std::string& key) const {
  const Tensor* weights = node.constant(inputs_[kW]);
  if (!is_in(weights->type(), kBytes) || weights->size() == 0) return false;
  if (!node.has_input(inputs_[kWZero])) return true;
  const Tensor* zeros = node.constant(inputs_[kWZero]);
  if (!zeros || zeros->type() != weights->type()) return false;
  key.append(reinterpret_cast<const char*>(zeros->raw()), zeros->size());
  return zeros->size() == 1 || (zeros->size() == columns && zeros->dim(-1) == columns);
}

DType IntegerProduct::inferred_type(const InferCall& call) const {
  if (call.has(inputs_[kYZero])) return call.type(inputs_[kYZero]);
  if (call.has(inputs_[kYScale])) return DType::Uint8;
  return call.has(inputs_[kWScale]) ? call.type(inputs_[kWScale]) : DType::Int32;
}

bool IntegerProduct::clamps() const {
  return activation_.kind == Activation::Kind::Relu || activation_.kind == Activation::Kind::Clip;
}

IntegerEpilogue IntegerProduct::epilogue(RunCall& call, const Places& places, size_t columns,
                                         std::byte* target, Buffer& scratch) const {
  IntegerEpilogue result{call.output().type(), target, columns};
  if (result.type == DType::Int32) return result;
  scratch = call.workspace().borrow(uint64_t{columns} * 3 * sizeof(float));
  auto* scales = scratch.data<float>();
  float* biases = scales + columns;
  auto* offsets = reinterpret_cast<int32_t*>(biases + columns);
  const auto y_scale = static_cast<float>(value(call, places, kYScale, 1));
  const auto rescale = [&](Role role, float factor, float* results) -> const float* {
    const auto* values = reinterpret_cast<const float*>(elements(call, places, role));
    if (!values) return nullptr;
    rescale_columns(values, places[role].column_step, factor, y_scale, results, columns);
    return results;
  };
  if (places[kXScale].column_step == 0) {
    result.scales = rescale(kWScale, static_cast<float>(value(call, places, kXScale, 1)), scales);
  } else {
    result.scales = rescale(kWScale, 1, scales);
    const auto* factors = reinterpret_cast<const float*>(elements(call, places, kXScale));
    for (size_t i = 0; i < columns; ++i) scales[i] *= factors[i];
  }
  result.biases = rescale(kBias, 1, biases);
  result.offsets = reinterpret_cast<const int32_t*>(elements(call, places, kOffset));
  if (result.offsets && places[kOffset].column_step == 0) {
    std::fill_n(offsets, columns, *result.offsets);
    result.offsets = offsets;
  }

  if (clamps()) result.low = 0;
  if (activation_.kind == Activation::Kind::Clip) {
    result.low = activation_.alpha / y_scale;
    result.high = activation_.beta / y_scale;
  }
  if (result.type != DType::Float32) {
    result.zero = static_cast<int32_t>(value(call, places, kYZero, 0));
    const auto lowest = static_cast<float>((result.type == DType::Int8 ? -128 : 0) - result.zero);
    result.low = std::min(std::max(lowest, result.low), lowest + 255);
    result.high = std::max(std::min(lowest + 255, result.high), lowest);
  }
  return result;
}

void IntegerProduct::finish(RunCall& call) const {
  if (activation_.kind == Activation::Kind::None || clamps()) return;
  constexpr size_t kGrain = 8192;
  auto* y = call.output().data<float>();
  call.workspace().parallel_ranges(call.output().size(), kGrain,
                                   [&](size_t begin, size_t end, size_t) {
                                     activate(activation_, y + begin, y + begin, end - begin);
                                   });
}

}  // namespace onnxlet
