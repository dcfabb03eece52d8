#include "gpu/ops/formula.h"

#include <bit>

#include "core/elements.h"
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

std::string Formula::input(size_t index, const Shape& shape) {
  const Tensor* known = call_.on_host(index);
  const bool is_number = known && known->size() == 1 && !is_in(known->type(), kPacked);
  return is_number ? constant(*known) : operand(call_.input(index).reshaped(shape));
}

std::string Formula::element(const DeviceTensor& tensor, std::string_view index) {
  operand(tensor.reshaped({}));
  return let(format("in{}({})", operands_.size() - 1, index));
}

std::string Formula::number(float value) {
  return format("from_bits({})", word(std::bit_cast<uint32_t>(value)));
}

std::string Formula::word(uint32_t value) {
  numbers_.push_back(value);
  return format("u32(numbers({}))", numbers_.size() - 1);
}

std::string Formula::wide(int64_t value) {
  const std::string low = word(static_cast<uint32_t>(value));
  return format("vec2({}, {})", low, word(static_cast<uint32_t>(value >> 32)));
}

std::string Formula::constant(const Tensor& tensor) {
  const DType type = tensor.type();
  const uint64_t bits = load_bits(type, tensor.raw(), 0);
  if (size_of(type) == 8) return wide(static_cast<int64_t>(bits));
  if (is_in(type, kFloats)) return number(static_cast<float>(to_double(tensor)));
  if (is_in(type, kSigned)) return format("i32({})", word(static_cast<uint32_t>(to_int(tensor))));
  return word(static_cast<uint32_t>(bits));
}

std::string Formula::coordinate(int64_t axis) {
  const size_t own = resolve_axis(axis, shape_.size());
  const std::string step = word(static_cast<uint32_t>(shape_.count(own + 1)));
  return let(format("i32(u32(place) / {} % {})", step, word(static_cast<uint32_t>(shape_[own]))));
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
  return apply(kind, DType::Float32, a, b);
}

std::string Formula::apply(const UnaryFunction& function, DType type, std::string_view x) {
  if (type == DType::Float32) return apply(function, x);
  const char* is_signed = wgsl_is_signed(type);
  switch (function.kind) {
    case UnaryFunction::Kind::Relu: return apply(BinaryKind::Max, type, x, "vec2u()");
    case UnaryFunction::Kind::Neg: return let(format("wide_negate({})", x));
    case UnaryFunction::Kind::Abs: return let(format("wide_abs({}, {})", x, is_signed));
    case UnaryFunction::Kind::Sign: return let(format("wide_sign({}, {})", x, is_signed));
    default: decline("it is computed in float64");
  }
}

std::string Formula::apply(BinaryKind kind, DType type, std::string_view a, std::string_view b) {
  // For floats and for integers, in the order of the kinds. A third place is for `is_signed`.
  constexpr const char* kPatterns[][2] = {
      {"{} + {}", "wide_add({}, {})"},
      {"{} - {}", "wide_subtract({}, {})"},
      {"{} * {}", "wide_multiply({}, {})"},
      {"divide({}, {})", "wide_divide({}, {}, {})"},
      {"least({}, {})", "wide_min({}, {}, {})"},
      {"greatest({}, {})", "wide_max({}, {}, {})"},
      {"leaky_relu({}, {}, 0)", "wide_prelu({}, {}, {})"},
      {"pow_of({}, {})", "wide_pow({}, {}, {})"},
      {"atan2_of({}, {})", nullptr},
      {"mod_of({}, {})", "wide_mod({}, {}, {})"},
      {"fmod_of({}, {})", "wide_fmod({}, {}, {})"},
      {nullptr, "wide_shift_left({}, {})"},
      {nullptr, "wide_shift_right({}, {}, {})"},
      {nullptr, "{} & {}"},
      {nullptr, "{} | {}"},
      {nullptr, "{} ^ {}"},
      {"u32(is_equal({}, {}))", "u32(all({} == {}))"},
      {"u32(is_less({}, {}))", "u32(wide_less({}, {}, {}))"},
      {"u32(is_at_most({}, {}))", "u32(wide_at_most({}, {}, {}))"},
  };
  static_assert(std::size(kPatterns) == static_cast<size_t>(BinaryKind::LessOrEqual) + 1);
  const char* pattern = kPatterns[static_cast<size_t>(kind)][type == DType::Float32 ? 0 : 1];
  if (!pattern) decline("its function has no shader");
  return let(format(pattern, a, b, wgsl_is_signed(type)));
}

std::string Formula::apply(const Activation& activation, std::string_view x) {
  std::string value = apply(as_unary(activation), x);
  if (!activation.takes_affine()) return value;
  const std::string scale = number(activation.scale);
  return let(format("{} * {} + {}", value, scale, number(activation.shift)));
}

void Formula::fail_if(std::string_view condition, const char* message) {
  faults_ = call_.fault_report(message);
  body_ += format("if ({}) { report_fault(vec2u(), 0); } ", condition);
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
  if (faults_) dispatch.write_atomically("faults", *faults_);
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
