#include "gpu/ops/formula.h"

#include <bit>

#include "core/error.h"
#include "gpu/ops/box.h"

namespace onnxlet::gpu {

const char* wgsl_name(UnaryFunction::Kind kind) {
  // In the order of the kinds.
  constexpr const char* kNames[] = {
      "identity",         "relu",         "clip",           "leaky_relu",
      "hard_sigmoid",     "hard_swish",   "sigmoid",        "swish",
      "tanh_of",          "gelu",         "gelu_tanh",      "mish",
      "negate",           "abs_of",       "sqrt_of",        "reciprocal",
      "floor_of",         "ceil_of",      "round_of",       "exp_of",
      "log_of",           "erf_of",       "sin_of",         "cos_of",
      "softplus",         "selu",         "square",         "cube",
      "half_power",       "inverse_root", "sign_of",        "softsign",
      "thresholded_relu", "nan_test",     "infinity_test",  "celu",
      "shrink",           "tan_of",       "asin_of",        "acos_of",
      "atan_of",          "sinh_of",      "cosh_of",        "asinh_of",
      "acosh_of",         "atanh_of",     "finite_or_zero", "one_if_zero",
  };
  static_assert(std::size(kNames) == static_cast<size_t>(UnaryFunction::Kind::OneIfZero) + 1);
  return kNames[static_cast<size_t>(kind)];
}

std::string Formula::operand(const DeviceTensor& tensor) {
  if (operands_.size() == Box::kMostTensors) decline("it has more tensors than a shader binds");
  operands_.push_back(tensor);
  return format("a{}", operands_.size() - 1);
}

std::string Formula::input(size_t index) {
  const Tensor* known = call_.on_host(index);
  const bool is_number = known && known->type() == DType::Float32 && known->size() == 1;
  return is_number ? number(*known->data<float>()) : operand(call_.input(index));
}

std::string Formula::number(float value) {
  numbers_.push_back(std::bit_cast<uint32_t>(value));
  return format("number({})", numbers_.size() - 1);
}

std::string Formula::let(std::string_view expression) {
  body_ += format("let v{} = {}; ", value_count_, expression);
  return format("v{}", value_count_++);
}

std::string Formula::apply(const UnaryFunction& function, std::string_view x) {
  const std::string alpha = number(function.alpha);
  return let(format("{}({}, {}, {})", wgsl_name(function.kind), x, alpha, number(function.beta)));
}

std::string Formula::apply(BinaryKind kind, std::string_view a, std::string_view b) {
  // In the order of the kinds.
  constexpr const char* kPatterns[] = {
      "{} + {}",
      "{} - {}",
      "{} * {}",
      "divide({}, {})",
      "least({}, {})",
      "greatest({}, {})",
      "leaky_relu({}, {}, 0)",
      "pow_of({}, {})",
      "atan2_of({}, {})",
      "mod_of({}, {})",
      "fmod_of({}, {})",
  };
  if (static_cast<size_t>(kind) >= std::size(kPatterns)) decline("its function has no shader");
  return let(format(kPatterns[static_cast<size_t>(kind)], a, b));
}

std::string Formula::apply(const Activation& activation, std::string_view x) {
  std::string value = apply(as_unary(activation), x);
  if (!activation.takes_affine()) return value;
  const std::string scale = number(activation.scale);
  return let(format("{} * {} + {}", value, scale, number(activation.shift)));
}

void Formula::store(std::string_view result, const DeviceTensor& y) {
  std::vector<Shape> strides;
  bool is_wide = size_of(y.type) <= 4;
  for (const DeviceTensor& operand : operands_) {
    strides.push_back(broadcast_strides(operand.shape, shape_));
    is_wide = is_wide && size_of(operand.type) <= 4;
  }
  const Box box(shape_, strides);
  is_wide = is_wide && box.size(0) % 4 == 0;

  Dispatch dispatch(call_, "formula");
  std::string parameters;
  std::string loads;
  std::string arguments;
  for (size_t i = 0; i < operands_.size(); ++i) {
    // Along the innermost axis, an operand either steps by one or stays.
    const bool has_vectors = is_wide && box.has_vectors(i);
    dispatch.read(format("in{}", i), operands_[i], four_if(has_vectors));
    parameters += format("a{}: in{}_type, ", i, i);
    loads += format("let e{} = in{}{}(at.{}[{}]); ", i, i, has_vectors ? "4" : "",
                    i < 4 ? "low" : "high", i % 4);
    arguments += format(has_vectors ? "e{}[lane], " : "e{}, ", i);
  }
  box.set_in(dispatch);
  dispatch.write("y", y, four_if(is_wide))
      .set_list("numbers", numbers_, std::max<size_t>(numbers_.size(), 1))
      .define("PARAMETERS", parameters)
      .define("BODY", format("{}return {};", body_, result))
      .define("LOADS", loads)
      .define("ARGUMENTS", arguments)
      .define("WIDE", is_wide)
      .each(box.count() / (is_wide ? 4 : 1));
}

}  // namespace onnxlet::gpu
