// The operators that apply a function of one number to each element, and Clip and SwiGLU.
#include "ops/elementwise/unary.h"

#include <cfloat>
#include <cmath>

#include "ops/elementwise/elementwise.h"
#include "ops/op.h"

namespace onnxlet {
namespace {

using enum UnaryFunction::Kind;

class Unary : public Op {
 public:
  Unary(NodeReader& node, UnaryFunction::Kind kind) : function_(read_function(node, kind)) {}

  void reshape(ReshapeCall& call) override {
    const bool is_test = function_.kind == IsNaN || function_.kind == IsInf;
    call.declare(0, is_test ? DType::Bool : call.type(0), call.shape(0));
    call.allow_in_place(0);
  }

  void run(RunCall& call) override { map(call, function_, call.input(0), call.output()); }

  const UnaryFunction& function() const { return function_; }

 private:
  UnaryFunction function_;
};

// Not and BitwiseNot.
class Invert final : public Unary {
 public:
  explicit Invert(NodeReader& node) : Unary(node, Identity) {}

  void run(RunCall& call) override {
    const Tensor ones = filled_scalar(call, call.type(0), -1);
    combine(call, BinaryKind::Xor, call.input(0), ones, call.output());
  }
};

// From opset 11 on, the bounds are inputs.
class ClipToInputs final : public Op {
 public:
  explicit ClipToInputs(NodeReader& /*node*/) {}

  void reshape(ReshapeCall& call) override {
    call.require_same_type(0, 1);
    for (size_t i = 1; i < call.input_count(); ++i) {
      if (call.has(i) && call.shape(i).count() != 1) call.require_rank(i, 0);
    }
    call.declare(0, call.type(0), call.shape(0));
    // A single element could be its own upper bound.
    if (call.shape(0).count() > 1) call.allow_in_place(0);
  }

  void run(RunCall& call) override {
    const Tensor& x = call.input(0);
    Tensor& y = call.output();
    if (working_type(x.type()) == DType::Float32) {
      map(call, {Clip, bound(call, 1, -INFINITY), bound(call, 2, INFINITY)}, x, y);
      return;
    }
    combine(call, BinaryKind::Max, x, call.input(is_bound(call, 1) ? 1 : 0), y);
    if (is_bound(call, 2)) combine(call, BinaryKind::Min, y, call.input(2), y);
  }

 private:
  // The standard's function compares with the bounds, so a NaN is none.
  static bool is_bound(const RunCall& call, size_t index) {
    return call.has(index) && !std::isnan(to_double(call.input(index)));
  }

  static float bound(const RunCall& call, size_t index, float otherwise) {
    return call.has(index) ? static_cast<float>(to_double(call.input(index))) : otherwise;
  }
};

class SwiGlu final : public Unary {
 public:
  explicit SwiGlu(NodeReader& node) : Unary(node, Swish) {}

  void reshape(ReshapeCall& call) override {
    call.require_same_type(0, 1);
    call.require_shape(1, call.shape(0));
    call.declare(0, call.type(0), call.shape(0));
  }

  void run(RunCall& call) override {
    Unary::run(call);
    combine(call, BinaryKind::Mul, call.output(), call.input(1), call.output());
  }
};

// An input that is one known float, and cannot add axes to the first input by broadcasting.
std::optional<float> known_float(const Node& node, size_t index) {
  const Tensor* value = node.input(index)->known();
  const auto& dims = node.input(0)->dims;
  if (!value || value->type() != DType::Float32 || value->size() != 1) return std::nullopt;
  if (value->rank() > (dims ? dims->size() : 0)) return std::nullopt;
  return *value->data<float>();
}

constexpr OpRow kRows[] = {
    {"Abs", {1}, {1, 1}, kNumbers, make<Unary, Abs>, kElementwise},
    {"Acos", {7}, {1, 1}, kFloats, make<Unary, Acos>, kElementwise},
    {"Acosh", {9}, {1, 1}, kFloats, make<Unary, Acosh>, kElementwise},
    {"Asin", {7}, {1, 1}, kFloats, make<Unary, Asin>, kElementwise},
    {"Asinh", {9}, {1, 1}, kFloats, make<Unary, Asinh>, kElementwise},
    {"Atan", {7}, {1, 1}, kFloats, make<Unary, Atan>, kElementwise},
    {"Atanh", {9}, {1, 1}, kFloats, make<Unary, Atanh>, kElementwise},
    {"BitwiseNot", {18}, {1, 1}, kIntegers, make<Invert>, kElementwise},
    {"Ceil", {1}, {1, 1}, kFloats, make<Unary, Ceil>, kElementwise | kStepwise},
    {"Celu", {12}, {1, 1}, kFloats, make<Unary, Celu>, kElementwise},
    {"Clip", {1, 10}, {1, 1}, kFloats, make<Unary, Clip>, kElementwise},
    {"Clip", {11}, {1, 3}, kNumbers, make<ClipToInputs>, kElementwise},
    {"Cos", {7}, {1, 1}, kFloats, make<Unary, Cos>, kElementwise},
    {"Cosh", {9}, {1, 1}, kFloats, make<Unary, Cosh>, kElementwise},
    {"Elu", {1}, {1, 1}, kFloats, make<Unary, Selu>, kElementwise},
    {"Erf", {9}, {1, 1}, kNumbers, make<Unary, Erf>, kElementwise},
    {"Exp", {1}, {1, 1}, kFloats, make<Unary, Exp>, kElementwise},
    {"Floor", {1}, {1, 1}, kFloats, make<Unary, Floor>, kElementwise | kStepwise},
    {"Gelu", {20}, {1, 1}, kFloats, make<Unary, Gelu>, kElementwise},
    {"HardSigmoid", {1}, {1, 1}, kFloats, make<Unary, HardSigmoid>, kElementwise},
    {"HardSwish", {14}, {1, 1}, kFloats, make<Unary, HardSwish>, kElementwise},
    {"IsInf", {10}, {1, 1}, kFloats | kFloat8s, make<Unary, IsInf>, kElementwise | kStepwise},
    {"IsNaN", {9}, {1, 1}, kFloats | kFloat8s, make<Unary, IsNaN>, kElementwise | kStepwise},
    {"LeakyRelu", {1}, {1, 1}, kFloats, make<Unary, LeakyRelu>, kElementwise},
    {"Log", {1}, {1, 1}, kFloats, make<Unary, Log>, kElementwise},
    {"Mish", {18}, {1, 1}, kFloats, make<Unary, Mish>, kElementwise},
    {"Neg", {1}, {1, 1}, kFloats | kSigned, make<Unary, Neg>, kElementwise},
    {"Not", {1}, {1, 1}, kBool, make<Invert>, kElementwise},
    {"Reciprocal", {1}, {1, 1}, kFloats, make<Unary, Reciprocal>, kElementwise},
    {"Relu", {1}, {1, 1}, kFloats | kSigned, make<Unary, Relu>, kElementwise},
    {"Round", {11}, {1, 1}, kFloats, make<Unary, Round>, kElementwise | kStepwise},
    {"Selu", {1}, {1, 1}, kFloats, make<Unary, Selu>, kElementwise},
    {"Shrink", {9}, {1, 1}, kNumbers, make<Unary, Shrink>, kElementwise | kStepwise},
    {"Sigmoid", {1}, {1, 1}, kFloats, make<Unary, Sigmoid>, kElementwise},
    {"Sign", {9}, {1, 1}, kNumbers, make<Unary, Sign>, kElementwise | kStepwise},
    {"Sin", {7}, {1, 1}, kFloats, make<Unary, Sin>, kElementwise},
    {"Sinh", {9}, {1, 1}, kFloats, make<Unary, Sinh>, kElementwise},
    {"Softplus", {1}, {1, 1}, kFloats, make<Unary, Softplus>, kElementwise},
    {"Softsign", {1}, {1, 1}, kFloats, make<Unary, Softsign>, kElementwise},
    {"Sqrt", {1}, {1, 1}, kFloats, make<Unary, Sqrt>, kElementwise},
    {"SwiGLU",
     {28},
     {2, 2},
     kFloats,
     make<SwiGlu>,
     kHalfAsFloat | kKeepsShape | kLinearTime | kWidens},
    {"Swish", {24}, {1, 1}, kFloats, make<Unary, Swish>, kElementwise},
    {"Tan", {7}, {1, 1}, kFloats, make<Unary, Tan>, kElementwise},
    {"Tanh", {1}, {1, 1}, kFloats, make<Unary, Tanh>, kElementwise},
    // Before opset 10 it was an experimental operator, which exporters of the time wrote.
    {"ThresholdedRelu",
     {1},
     {1, 1},
     kFloats,
     make<Unary, ThresholdedRelu>,
     kElementwise | kStepwise},
};

}  // namespace

UnaryFunction read_function(NodeReader& node, UnaryFunction::Kind kind) {
  switch (kind) {
    case LeakyRelu: return {kind, node.real("alpha", 0.01F)};
    case HardSigmoid: return {kind, node.real("alpha", 0.2F), node.real("beta", 0.5F)};
    case HardSwish: return {kind, 1.0F / 6, 0.5F};
    case Swish:
    case Celu:
    case ThresholdedRelu: return {kind, node.real("alpha", 1)};
    case Gelu: return {node.choice("approximate", "none|tanh") == 0 ? Gelu : GeluTanh};
    case Selu:
      if (node.node().is("Elu")) return {kind, node.real("alpha", 1), 1};
      return {kind, node.real("alpha", node.opset() < 6 ? 1.6732F : 1.67326319F),
              node.real("gamma", node.opset() < 6 ? 1.0507F : 1.05070102F)};
    case Shrink: return {kind, node.real("lambd", 0.5F), node.real("bias", 0)};
    case IsInf:
      return {kind, node.flag("detect_positive", true) ? 1.0F : 0.0F,
              node.flag("detect_negative", true) ? 1.0F : 0.0F};
    case Clip: return {kind, node.real("min", -FLT_MAX), node.real("max", FLT_MAX)};
    default: return {kind};
  }
}

std::optional<UnaryFunction> function_of(const Node& node) {
  if (node.is("Clip") && node.opset >= 11) {
    const auto low = node.input(1) ? known_float(node, 1) : -INFINITY;
    const auto high = node.input(2) ? known_float(node, 2) : INFINITY;
    if (!low || !high) return std::nullopt;
    return UnaryFunction{Clip, *low, *high};
  }
  if (node.is("Pow") && node.opset >= 7) {
    const auto exponent = known_float(node, 1);
    return exponent ? power_function(*exponent) : std::nullopt;
  }
  for (const OpRow& row : kRows) {
    if (!node.is(row.name) || row.arity.most_inputs > 1 || (row.types & kFloats) == 0) continue;
    NodeReader reader(node, false);
    const std::unique_ptr<Op> op(row.implementation.create(reader));
    return static_cast<const Unary&>(*op).function();
  }
  return std::nullopt;
}

std::optional<UnaryFunction> power_function(double exponent) {
  if (exponent == 2) return UnaryFunction{Square};
  if (exponent == 3) return UnaryFunction{Cube};
  if (exponent == 0.5) return UnaryFunction{HalfPower};
  if (exponent == -1) return UnaryFunction{Reciprocal};
  return std::nullopt;
}

OpRows unary_ops() { return kRows; }

}  // namespace onnxlet
