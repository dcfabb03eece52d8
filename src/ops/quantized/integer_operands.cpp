#include "ops/quantized/integer_operands.h"

#include <algorithm>

#include "kernels/elementwise/activation.h"

namespace onnxlet {

using enum IntegerProduct::Role;

const std::byte* IntegerOperands::elements(const RunCall& call, const Places& places,
                                           Role role) const {
  if (!call.has(inputs_[role])) return nullptr;
  const Tensor& tensor = call.input(inputs_[role]);
  return tensor.raw() + places[role].start * size_of(tensor.type());
}

double IntegerOperands::value(const RunCall& call, const Places& places, Role role,
                              double otherwise) const {
  const std::byte* data = elements(call, places, role);
  return data ? load_double(call.type(inputs_[role]), data, 0) : otherwise;
}

bool IntegerOperands::can_pack(const NodeReader& node, size_t columns, std::string& key) const {
  const Tensor* weights = node.constant(inputs_[kW]);
  if (!is_in(weights->type(), kBytes) || weights->size() == 0) return false;
  if (!node.has_input(inputs_[kWZero])) return true;
  const Tensor* zeros = node.constant(inputs_[kWZero]);
  if (!zeros || zeros->type() != weights->type()) return false;
  key.append(reinterpret_cast<const char*>(zeros->raw()), zeros->size());
  return zeros->size() == 1 || (zeros->size() == columns && zeros->dim(-1) == columns);
}

IntegerEpilogue IntegerOperands::epilogue(RunCall& call, const Places& places, size_t columns,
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

  if (IntegerProduct::clamps(activation_)) result.low = 0;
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

void IntegerOperands::finish(RunCall& call) const {
  if (activation_.kind == Activation::Kind::None || IntegerProduct::clamps(activation_)) return;
  constexpr size_t kGrain = 8192;
  auto* y = call.output().data<float>();
  call.workspace().parallel_ranges(call.output().size(), kGrain,
                                   [&](size_t begin, size_t end, size_t) {
                                     activate(activation_, y + begin, y + begin, end - begin);
                                   });
}

}  // namespace onnxlet
