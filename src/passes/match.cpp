#include "passes/match.h"

#include <algorithm>
#include <cmath>

#include "core/elements.h"

namespace onnxlet {
namespace {

bool is_listed(std::string_view name, std::string_view names) {
  for (size_t at = names.find(name); at != std::string_view::npos; at = names.find(name, at + 1)) {
    const size_t end = at + name.size();
    if ((at == 0 || names[at - 1] == ' ') && (end == names.size() || names[end] == ' '))
      return true;
  }
  return false;
}

}  // namespace

bool is_one_of(const Node* node, std::string_view ops) {
  if (!node || !is_listed(node->op, ops)) return false;
  return node->opset >= 7 || (find_row(*node)->traits & kBroadcasts) == 0;
}

Node* made_by(const Edge* edge, std::string_view ops) {
  const bool matches = edge && is_one_of(edge->producer, ops) && edge->producer->output() == edge;
  return matches && !is_wide(*edge->producer) ? edge->producer : nullptr;
}

Node* made_only_by(const Edge* edge, std::string_view ops) {
  return edge && edge->sole_reader() ? made_by(edge, ops) : nullptr;
}

Edge* other_input(const Node& node, const Edge* edge) {
  return node.input(node.input(0) == edge ? 1 : 0);
}

bool is_wide(const Node& node) {
  return node.inputs().size() > kWide || node.outputs.size() > kWide;
}

bool has_channels_last(const Node& node) { return node.layout != Layout::ChannelsFirst; }

bool has_one_output(const Node& node) {
  for (size_t i = 1; i < node.outputs.size(); ++i) {
    if (node.outputs[i]) return false;
  }
  return node.output() != nullptr;
}

bool is_read_at_most(const Edge* edge, size_t times) {
  return edge->ports.empty() && edge->readers.size() <= times;
}

bool is_float(const Edge* edge) { return edge && edge->type == DType::Float32; }

bool is_constant(const Edge* edge) { return edge && edge->constant; }

bool is_vector(const Edge* edge, int64_t size) {
  return is_float(edge) && rank_of(edge) == 1 && size > 0 && dim_of(edge, 0) == size;
}

bool is_last_axis(const Edge* edge, int64_t axis) {
  return axis == -1 || (axis >= 0 && axis == rank_of(edge) - 1);
}

std::optional<float> scalar_of(const Edge* edge) {
  if (!is_float(edge) || !edge->known() || edge->known()->size() != 1) return {};
  return *edge->known()->data<float>();
}

std::optional<float> scalar_beside(const Edge* edge, const Edge* other) {
  return rank_of(edge) <= std::max(rank_of(other), 0) ? scalar_of(edge) : std::nullopt;
}

bool is_near(double value, double wanted) {
  return std::abs(value - wanted) <= 1e-5 * std::abs(wanted);
}

std::optional<Shape> list_of(const Node& node, std::string_view attribute, size_t input) {
  const Edge* edge = node.input(input);
  if (!edge) {
    const Ints values = node.integers(attribute);
    if (values.size() > kMaxRank) return {};
    return Shape(values);
  }
  return numbers_of(edge);
}

std::optional<Shape> reduced_axes(const Node& node) {
  const int rank = rank_of(node.input(0));
  if (rank < 0) return {};
  if (is_one_of(&node, "GlobalAveragePool GlobalMaxPool")) return all_axes(rank).slice(2);
  const std::optional<Shape> axes = list_of(node, "axes", 1);
  if (!axes || axes->empty()) return {};
  return resolve_axes(*axes, rank);
}

bool keeps_axes(const Node& node) {
  return !node.is("Squeeze") && node.integer("keepdims", 1) != 0;
}

bool contains(Ints values, int64_t value) {
  for (const int64_t candidate : values) {
    if (candidate == value) return true;
  }
  return false;
}

bool is_filled_with(const std::optional<Shape>& list, int64_t value) {
  return list && *list == Shape::filled(list->size(), value);
}

std::optional<Shape> permutation_of(const Edge* edge) {
  const Node* transpose = made_by(edge, "Transpose");
  // Inference gives a rank only for a permutation that is one.
  if (!transpose || rank_of(edge) < 0) return {};
  if (transpose->integers("perm").size() == rank_of(edge)) {
    return resolve_axes(transpose->integers("perm"), rank_of(edge));
  }
  Shape reversed = all_axes(rank_of(edge));
  std::ranges::reverse(reversed);
  return reversed;
}

Shape all_axes(size_t rank) {
  Shape axes;
  while (axes.size() < rank) axes.push_back(static_cast<int64_t>(axes.size()));
  return axes;
}

Shape swapped(Shape shape, size_t axis) {
  std::swap(shape[axis], shape[axis + 1]);
  return shape;
}

WithConstant with_constant(Node* node) {
  if (!is_one_of(node, "Mul Add Div Sub")) return {};
  Edge* x = node->input(0);
  Edge* constant = node->input(1);
  if (is_constant(x) && is_one_of(node, "Mul Add")) std::swap(x, constant);
  if (!is_float(x) || !is_float(constant) || is_constant(x) || !is_constant(constant)) return {};
  return {node, x, constant};
}

bool acts_on_channels(const WithConstant& step) {
  if (!step || rank_of(step.constant) > std::max(rank_of(step.x), 1)) return false;
  const int64_t count = count_of(step.constant);
  if (count != 1 && (count != dim_of(step.constant, -1) || count != dim_of(step.x, -1)))
    return false;
  // Unseen divisors may hold a zero.
  if (!step.constant->known()) return !step.node->is("Div");
  // Any number of nodes may share it. A larger one is in memory only if its encoding is unusual.
  constexpr int64_t kMostScanned = 1024;
  if (count > kMostScanned) return false;
  // Among the terms of a sum, infinities of both signs would give NaN.
  for (const float value : step.constant->known()->elements<float>()) {
    if (!std::isfinite(step.node->is("Div") ? 1 / value : value)) return false;
  }
  return true;
}

std::optional<double> factor_of(const WithConstant& step) {
  if (!step || !step.scales()) return {};
  const float value = scalar_beside(step.constant, step.x).value_or(0);
  const double factor = step.node->is("Div") ? 1.0 / value : value;
  if (!std::isnormal(static_cast<float>(factor))) return {};
  return factor;
}

Edge* without_factors(Edge* edge, double& factor) {
  // Exporters write one or two; a bound keeps a long chain of them linear.
  for (int i = 0; i < 4; ++i) {
    const WithConstant step = with_constant(made_only_by(edge, "Mul Div"));
    const std::optional<double> next = factor_of(step);
    if (!next) break;
    factor *= *next;
    edge = step.x;
  }
  return edge;
}

}  // namespace onnxlet
