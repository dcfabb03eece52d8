// The operators that compute each element from those at its place, each as one formula.
#include <algorithm>
#include <cmath>

#include "gpu/kernel.h"
#include "gpu/ops/box.h"
#include "gpu/ops/conversion.h"
#include "gpu/ops/deferred_product.h"
#include "gpu/ops/formula.h"
#include "ops/elementwise/binary_description.h"
#include "ops/elementwise/cast.h"
#include "ops/elementwise/elementwise.h"
#include "ops/elementwise/scalar_math.h"
#include "ops/elementwise/unary.h"

namespace onnxlet::gpu {
namespace {

// An input in the type in which it is computed.
std::string working_input(Formula& formula, const EncodeCall& call, size_t index,
                          const Shape& shape) {
  const DType type = call.type(index);
  return cast(formula, formula.input(index, shape), type, working_type(type));
}

std::string working_input(Formula& formula, const EncodeCall& call, size_t index) {
  return working_input(formula, call, index, call.shape(index));
}

class Unary final : public ShapedByCpu {
 public:
  explicit Unary(NodeReader& node)
      : ShapedByCpu(node), function_(function_of(node.node()).value_or(UnaryFunction{})) {}

  void encode(EncodeCall& call) override {
    const DType working = working_type(call.type(0));
    const DeviceTensor y = call.output();
    Formula formula(call, y.shape);
    const std::string result = formula.apply(function_, working, working_input(formula, call, 0));
    formula.store(cast(formula, result, working, y.type), y);
  }

 private:
  UnaryFunction function_;
};

// Not and BitwiseNot.
class Invert final : public ShapedByCpu {
 public:
  using ShapedByCpu::ShapedByCpu;

  void encode(EncodeCall& call) override {
    Formula formula(call, call.shape(0));
    const char* pattern = call.type(0) == DType::Bool ? "{} ^ 1" : "~{}";
    formula.store(format(pattern, formula.input(0)), call.output());
  }
};

class Clip final : public ShapedByCpu {
 public:
  explicit Clip(NodeReader& node) : ShapedByCpu(node) {
    if (node.opset() < 11) function_ = read_function(node, function_.kind);
  }

  void encode(EncodeCall& call) override {
    const DType working = working_type(call.type(0));
    Formula formula(call, call.shape(0));
    const auto bound = [&](size_t index) { return working_input(formula, call, index, {}); };
    std::string value = working_input(formula, call, 0);
    if (working == DType::Float32) {
      const std::string low = call.has(1) ? bound(1) : formula.number(function_.alpha);
      const std::string high = call.has(2) ? bound(2) : formula.number(function_.beta);
      value = formula.let(format("clip({}, {}, {})", value, low, high));
    } else {
      if (call.has(1)) value = formula.apply(BinaryKind::Max, working, value, bound(1));
      if (call.has(2)) value = formula.apply(BinaryKind::Min, working, value, bound(2));
    }
    formula.store(cast(formula, value, working, call.type(0)), call.output());
  }

 private:
  UnaryFunction function_{UnaryFunction::Kind::Clip, -INFINITY, INFINITY};
};

class SwiGlu final : public ShapedByCpu {
 public:
  explicit SwiGlu(NodeReader& node)
      : ShapedByCpu(node), function_(read_function(node, UnaryFunction::Kind::Swish)) {}

  void encode(EncodeCall& call) override {
    if (gate_in_product(call, 0, function_)) return;
    Formula formula(call, call.shape(0));
    const std::string gate = formula.apply(function_, formula.input(0));
    formula.store(formula.apply(BinaryKind::Mul, gate, formula.input(1)), call.output());
  }

 private:
  UnaryFunction function_;
};

class Binary final : public ShapedByCpu {
 public:
  using ShapedByCpu::ShapedByCpu;

  void encode(EncodeCall& call) override {
    const auto& description = op<BinaryDescription>();
    const BinaryKind kind = description.kind();
    if (kind == BinaryKind::Add && add_in_product(call)) return;
    if (kind == BinaryKind::Mul && multiply_in_product(call)) return;
    const bool has_integers = is_integral(call.type(0));
    if (has_integers && !is_integral(call.type(1))) decline("it is computed in float64");
    // Only Pow mixes types, and with integers the sign of its exponent is what counts.
    const DType working = working_type(call.type(has_integers ? 1 : 0));
    const Tensor* known = call.shape(1).count() == 1 ? call.on_host(1) : nullptr;
    const DeviceTensor y = call.output();

    Formula formula(call, y.shape);
    std::string a = working_input(formula, call, 0);
    if (kind == BinaryKind::Pow && known && !has_integers) {
      if (const auto function = power_function(to_double(*known))) {
        formula.store(formula.apply(*function, a), y);
        return;
      }
    }
    std::string b =
        cast(formula, formula.input(1, description.second_shape(call)), call.type(1), working);
    if (has_integers && divides_by_zero(kind, working, known ? to_int(*known) : 0)) {
      formula.fail_if(format("wide_is_zero({})", b), kDivisionByZero);
    }
    if (description.is_swapped()) std::swap(a, b);
    const std::string result = formula.apply(kind, working, a, b);
    formula.store(is_comparison(kind) ? result : cast(formula, result, working, y.type), y);
  }
};

// Sum, Min and Max, and Mean as Div.
class Variadic final : public ShapedByCpu {
 public:
  Variadic(NodeReader& node, BinaryKind kind) : ShapedByCpu(node), kind_(kind) {}

  // Where there are more inputs than a shader binds, each dispatch goes on from the last one's.
  void encode(EncodeCall& call) override {
    const DeviceTensor y = call.output();
    const DType working = working_type(y.type);
    const size_t room = std::min<size_t>(call.limits().bindings - 1, Box::kMostTensors);
    const BinaryKind kind = kind_ == BinaryKind::Div ? BinaryKind::Add : kind_;
    DeviceTensor partial;
    for (size_t next = 1; next < call.input_count();) {
      Formula formula(call, y.shape);
      std::string value = next == 1 ? working_input(formula, call, 0) : formula.operand(partial);
      for (size_t bound = 1; bound < room && next < call.input_count(); ++bound, ++next) {
        value = formula.apply(kind, working, value, working_input(formula, call, next));
      }
      const bool is_last = next == call.input_count();
      if (is_last && kind_ == BinaryKind::Div) {
        value = formula.apply(kind_, value, formula.number(static_cast<float>(next)));
      }
      partial = is_last ? y : call.temporary(working, y.shape);
      formula.store(cast(formula, value, working, partial.type), partial);
    }
  }

 private:
  BinaryKind kind_;
};

class Where final : public ShapedByCpu {
 public:
  using ShapedByCpu::ShapedByCpu;

  void encode(EncodeCall& call) override {
    const DeviceTensor y = call.output();
    Formula formula(call, y.shape);
    formula.store(
        format("select({}, {}, {} != 0)", formula.input(2), formula.input(1), formula.input(0)), y);
  }
};

class Cast final : public ShapedByCpu {
 public:
  explicit Cast(NodeReader& node) : ShapedByCpu(node), rounding_(read_rounding(node)) {}

  void encode(EncodeCall& call) override {
    const DeviceTensor y = call.output();
    Formula formula(call, y.shape);
    formula.store(cast(formula, formula.input(0), call.type(0), y.type, rounding_), y);
  }

 private:
  Rounding rounding_;
};

class BitCast final : public ShapedByCpu {
 public:
  using ShapedByCpu::ShapedByCpu;

  void encode(EncodeCall& call) override {
    const DeviceTensor y = call.output();
    Formula formula(call, y.shape);
    const std::string bits = formula.operand(call.input(0).bits());
    formula.store(y.type == DType::Bool ? format("u32({} != 0)", bits) : bits, y.bits());
  }
};

constexpr TypeSet kTestable = kReals | kSignedFloat8s | kBool;
constexpr TypeSet kCastable = kComputable | kSignedFloat8s | kPackedIntegers;

constexpr KernelRow kRows[] = {
    {"Abs", kComputable, make_kernel<Unary>},
    {"Acos", kReals, make_kernel<Unary>},
    {"Acosh", kReals, make_kernel<Unary>},
    {"Asin", kReals, make_kernel<Unary>},
    {"Asinh", kReals, make_kernel<Unary>},
    {"Atan", kReals, make_kernel<Unary>},
    {"Atanh", kReals, make_kernel<Unary>},
    {"BitwiseNot", kComputable, make_kernel<Invert>},
    {"Ceil", kReals, make_kernel<Unary>},
    {"Celu", kReals, make_kernel<Unary>},
    {"Clip", kComputable, make_kernel<Clip>},
    {"Cos", kReals, make_kernel<Unary>},
    {"Cosh", kReals, make_kernel<Unary>},
    {"Elu", kReals, make_kernel<Unary>},
    {"Erf", kReals, make_kernel<Unary>},
    {"Exp", kReals, make_kernel<Unary>},
    {"Floor", kReals, make_kernel<Unary>},
    {"Gelu", kReals, make_kernel<Unary>, 0, Weight::Light, Halves::All},
    {"HardSigmoid", kReals, make_kernel<Unary>, 0, Weight::Light, Halves::All},
    {"HardSwish", kReals, make_kernel<Unary>, 0, Weight::Light, Halves::All},
    {"IsInf", kTestable, make_kernel<Unary>},
    {"IsNaN", kTestable, make_kernel<Unary>},
    {"LeakyRelu", kReals, make_kernel<Unary>, 0, Weight::Light, Halves::All},
    {"Log", kReals, make_kernel<Unary>},
    {"Mish", kReals, make_kernel<Unary>},
    {"Neg", kComputable, make_kernel<Unary>},
    {"Not", kComputable, make_kernel<Invert>},
    {"Reciprocal", kReals, make_kernel<Unary>},
    {"Relu", kComputable, make_kernel<Unary>, 0, Weight::Light, Halves::All},
    {"Round", kReals, make_kernel<Unary>},
    {"Selu", kReals, make_kernel<Unary>},
    {"Shrink", kReals, make_kernel<Unary>},
    {"Sigmoid", kReals, make_kernel<Unary>, 0, Weight::Light, Halves::All},
    {"Sign", kComputable, make_kernel<Unary>},
    {"Sin", kReals, make_kernel<Unary>},
    {"Sinh", kReals, make_kernel<Unary>},
    {"Softplus", kReals, make_kernel<Unary>},
    {"Softsign", kReals, make_kernel<Unary>},
    {"Sqrt", kReals, make_kernel<Unary>},
    {"SwiGLU", kReals, make_kernel<SwiGlu>, 0, Weight::Light, Halves::All},
    {"Swish", kReals, make_kernel<Unary>, 0, Weight::Light, Halves::All},
    {"Tan", kReals, make_kernel<Unary>},
    {"Tanh", kReals, make_kernel<Unary>, 0, Weight::Light, Halves::All},
    {"ThresholdedRelu", kReals, make_kernel<Unary>},

    {"Add", kComputable, make_kernel<Binary>, 0, Weight::Light, Halves::All},
    {"And", kComputable, make_kernel<Binary>},
    {"BitShift", kComputable, make_kernel<Binary>},
    {"BitwiseAnd", kComputable, make_kernel<Binary>},
    {"BitwiseOr", kComputable, make_kernel<Binary>},
    {"BitwiseXor", kComputable, make_kernel<Binary>},
    {"Div", kComputable, make_kernel<Binary>, 0, Weight::Light, Halves::All},
    {"Equal", kComputable, make_kernel<Binary>},
    {"Greater", kComputable, make_kernel<Binary>},
    {"GreaterOrEqual", kComputable, make_kernel<Binary>},
    {"Less", kComputable, make_kernel<Binary>},
    {"LessOrEqual", kComputable, make_kernel<Binary>},
    {"Max", kComputable, make_kernel<Variadic, BinaryKind::Max>},
    {"Mean", kReals, make_kernel<Variadic, BinaryKind::Div>},
    {"Min", kComputable, make_kernel<Variadic, BinaryKind::Min>},
    {"Mod", kComputable, make_kernel<Binary>},
    {"Mul", kComputable, make_kernel<Binary>, 0, Weight::Light, Halves::All},
    {"Or", kComputable, make_kernel<Binary>},
    {"PRelu", kComputable, make_kernel<Binary>},
    {"Pow", kComputable, make_kernel<Binary>},
    {"Sub", kComputable, make_kernel<Binary>, 0, Weight::Light, Halves::All},
    {"Sum", kReals, make_kernel<Variadic, BinaryKind::Add>},
    {"Where", kMovable, make_kernel<Where>},
    {"Xor", kComputable, make_kernel<Binary>},
    {"onnxlet.Atan2", kReals, make_kernel<Binary>},

    {"BitCast", kMovable, make_kernel<BitCast>},
    {"Cast", kCastable, make_kernel<Cast>},
    {"CastLike", kCastable, make_kernel<Cast>},
    {"onnxlet.Narrow", kCastable, make_kernel<Cast>},
};

}  // namespace

KernelRows elementwise_kernels() { return kRows; }

}  // namespace onnxlet::gpu
