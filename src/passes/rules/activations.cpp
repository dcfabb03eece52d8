// Activations that are spelled out: x * gate(x) with any arithmetic around the gate, and clamps.
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>

#include "ops/elementwise/unary.h"
#include "passes/rules/rules.h"

namespace onnxlet {
namespace {

// c[0] + c[1] x + c[2] x^2 + c[3] x^3, where x is the first edge on each path back that is read
// twice or does not come from arithmetic.
struct Cubic {
  using Terms = std::array<double, 4>;

  explicit Cubic(Edge* edge) { c = expand(edge, nullptr, 6); }

  bool is_linear() const { return is_valid && x && c[2] == 0 && c[3] == 0; }
  bool is_multiple_of(const Edge* edge) const { return is_linear() && c[0] == 0 && x == edge; }

  Terms c{};
  Edge* x = nullptr;
  bool is_valid = true;

 private:
  Terms product(const Terms& a, const Terms& b) {
    Terms result{};
    for (size_t i = 0; i < 16; ++i) {
      const double term = a[i / 4] * b[i % 4];
      if (const size_t power = i / 4 + i % 4; power < 4) {
        result[power] += term;
      } else if (term != 0) {
        is_valid = false;
      }
    }
    return result;
  }

  Terms expand(Edge* edge, const Edge* beside, int depth) {
    if (const std::optional<float> value = scalar_beside(edge, beside)) return {*value};
    const Node* node = depth > 0 ? made_only_by(edge, "Mul Add Sub Div Pow Neg") : nullptr;
    if (!node) {
      if (!is_float(edge) || (x && x != edge)) is_valid = false;
      x = edge;
      return {0, 1};
    }
    Terms a = expand(node->input(0), node->input(1), depth - 1);
    if (node->is("Neg")) return product(a, {-1});
    const Terms b = expand(node->input(1), node->input(0), depth - 1);
    if (node->is("Mul")) return product(a, b);
    if (is_one_of(node, "Add Sub")) {
      for (size_t i = 0; i < 4; ++i) a[i] += node->is("Add") ? b[i] : -b[i];
      return a;
    }
    const double operand = scalar_of(node->input(1)).value_or(0);
    if (node->is("Div") ? operand == 0 : operand != 2 && operand != 3) is_valid = false;
    if (node->is("Div")) return product(a, {1 / operand});
    return product(product(a, a), operand == 3 ? a : Terms{1});
  }
};

// The activation that x * gate is `factor` times of, as a new node.
Node* activation_for(Rewriter& rewriter, Edge* x, Edge* gate, double& factor) {
  const Cubic outer(gate);
  const Node* function = made_only_by(outer.x, "Sigmoid Clip HardSigmoid Erf Tanh");
  if (!outer.is_linear() || !function) return nullptr;
  const double offset = outer.c[0];
  factor *= outer.c[1];
  if (const Node* softplus = made_only_by(function->input(0), "Softplus")) {
    const bool is_mish = function->is("Tanh") && offset == 0 && softplus->input(0) == x;
    return is_mish ? &rewriter.add("Mish", {x}) : nullptr;
  }

  const Cubic inner(function->input(0));
  const Cubic::Terms& c = inner.c;
  if (!inner.is_valid || inner.x != x) return nullptr;
  if (is_one_of(function, "Erf Tanh")) {
    constexpr double kSlope = std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
    const bool is_exact = function->is("Erf");
    // Both functions are odd, and TensorFlow writes 1 + erf(u) as 1 - erf(-u).
    const double sign = c[1] < 0 ? -1 : 1;
    if (!is_near(offset, sign * outer.c[1]) || c[0] != 0 || c[2] != 0 ||
        !is_near(sign * c[1], is_exact ? std::numbers::sqrt2 / 2 : kSlope) ||
        !is_near(sign * c[3], is_exact ? 0 : kSlope * 0.044715)) {
      return nullptr;
    }
    factor *= 2 * sign;
    return &rewriter.add("Gelu", {x}).set_text("approximate", is_exact ? "none" : "tanh");
  }

  if (offset != 0 || !inner.is_linear()) return nullptr;
  if (function->is("Sigmoid")) {
    if (c[0] != 0 || !std::isnormal(static_cast<float>(c[1]))) return nullptr;
    return &rewriter.add("Swish", {x}).set_real("alpha", static_cast<float>(c[1]));
  }
  const std::optional<Activation> clamp = activation_done_by(*function);
  if (!clamp) return nullptr;
  double slope = clamp->alpha;
  double middle = clamp->beta;
  if (function->is("Clip")) {
    if (clamp->alpha != 0) return nullptr;
    factor *= clamp->beta;
    slope = 1.0 / clamp->beta;
    middle = 0;
  }
  const bool is_hard_swish = is_near(slope * c[1], 1.0 / 6) && is_near(slope * c[0] + middle, 0.5);
  return is_hard_swish ? &rewriter.add("HardSwish", {x}) : nullptr;
}

std::optional<float> clip_bound(const Node& clip, const char* name, size_t input, float absent) {
  const Edge* bound = clip.input(input);
  if (!bound) return clip.real(name, absent);
  return rank_of(bound) <= 1 ? scalar_of(bound) : std::nullopt;
}

constexpr char kClamps[] = "Relu Clip Max Min";

struct Bounds {
  float low;
  float high;
};

// For one of kClamps.
std::optional<Bounds> bounds_set_by(const Node* clamp) {
  const std::optional<Activation> done = clamp ? activation_done_by(*clamp) : std::nullopt;
  if (!done) return {};
  return clamp->is("Relu") ? Bounds{0, INFINITY} : Bounds{done->alpha, done->beta};
}

}  // namespace

bool recognise_gated_activation(Rewriter& rewriter, Node& node) {
  if (!is_one_of(&node, "Mul") || !is_float(node.output()) || with_constant(&node)) return false;
  for (size_t side = 0; side < 2; ++side) {
    double factor = 1;
    Edge* x = without_factors(node.input(side), factor);
    const Node* activation = activation_for(rewriter, x, node.input(1 - side), factor);
    if (!activation) continue;
    // The last factor may come after the product, as in x * relu6(x + 3) / 6.
    Node* last = &node;
    const WithConstant step = with_constant(node.output()->sole_reader());
    if (const std::optional<double> next = factor_of(step); next && is_near(factor * *next, 1)) {
      last = step.node;
      factor = 1;
    }
    Edge* y = activation->output();
    if (!is_near(factor, 1)) y = rewriter.emit("Mul", {y, rewriter.scalar(factor)});
    return rewriter.replace(*last, y);
  }
  return false;
}

// Two of Max, Min, Relu and Clip in a row are one Clip, and Max(x, slope * x) is a LeakyRelu.
bool recognise_clamp(Rewriter& rewriter, Node& node) {
  if (!is_one_of(&node, kClamps)) return false;
  for (size_t side = 0; side < 2 && node.is("Max") && node.inputs().size() == 2; ++side) {
    double slope = 1;
    Edge* x = without_factors(node.input(side), slope);
    if (x != node.input(1 - side) || slope <= 0 || slope >= 1) continue;
    Node& leaky = rewriter.add("LeakyRelu", {x}).set_real("alpha", static_cast<float>(slope));
    return rewriter.replace(node, leaky.output());
  }
  const std::optional<Bounds> outer = bounds_set_by(&node);
  const Node* first = made_only_by(node.input(0), kClamps);
  const std::optional<Bounds> inner = bounds_set_by(first);
  if (!outer || !inner) return false;
  Edge* low = rewriter.scalar(std::clamp(inner->low, outer->low, outer->high));
  Edge* high = rewriter.scalar(std::clamp(inner->high, outer->low, outer->high));
  return rewriter.replace(node, rewriter.emit("Clip", {first->input(0), low, high}));
}

std::optional<Activation> activation_done_by(const Node& node) {
  using enum Activation::Kind;
  if (!is_float(node.input(0))) return {};
  if (has_any(&node, kElementwise) && !node.is("Clip")) {
    const std::optional<UnaryFunction> function = function_of(node);
    return function ? as_activation(*function) : std::nullopt;
  }
  if (is_one_of(&node, "PRelu")) {
    const std::optional<float> slope = scalar_beside(node.input(1), node.input(0));
    if (slope) return Activation{LeakyRelu, *slope};
  }
  if (is_one_of(&node, "Max Min") && node.inputs().size() == 2) {
    const float bound = scalar_beside(node.input(1), node.input(0)).value_or(NAN);
    if (std::isnan(bound)) return {};
    return node.is("Max") ? Activation{Clip, bound, INFINITY} : Activation{Clip, -INFINITY, bound};
  }
  if (node.is("Clip")) {
    const float widest = node.opset < 11 ? std::numeric_limits<float>::max() : INFINITY;
    const std::optional<float> low = clip_bound(node, "min", 1, -widest);
    const std::optional<float> high = clip_bound(node, "max", 2, widest);
    if (low && high && *low <= *high) return Activation{Clip, *low, *high};
  }
  return {};
}

}  // namespace onnxlet
