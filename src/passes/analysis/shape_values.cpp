#include "passes/analysis/shape_values.h"

#include <algorithm>

#include "core/elements.h"
#include "passes/match.h"

namespace onnxlet {
namespace {

// Values are traced back on demand, through at most this many nodes.
constexpr int kMostSteps = 96;

std::optional<Shape> trace(const Edge* edge, int& steps);

// Where(Equal(x, a), b, x), with which PyTorch turns the -1 of `expand` into 1.
void trace_replacement(const Node& where, Shape& values, int& steps) {
  const Node* test = made_by(where.input(0), "Equal");
  if (!test || test->input(0) != where.input(2)) return;
  const std::optional<Shape> x = trace(where.input(2), steps);
  const std::optional<Shape> sought = trace(test->input(1), steps);
  const std::optional<Shape> put = trace(where.input(1), steps);
  if (!x || !sought || !put || sought->size() != x->size() || put->size() != x->size()) return;
  for (size_t i = 0; i < x->size(); ++i) {
    if ((*x)[i] == kAnyInteger || (*sought)[i] != -1) return;
    values.push_back((*x)[i] == -1 ? (*put)[i] : (*x)[i]);
  }
}

// Leaves `values` at another length than the node's output where it cannot tell.
void trace_node(const Node& node, Shape& values, int& steps) {
  if (node.is("Shape")) {
    if (rank_of(node.input(0)) < 0) return;
    const Shape dims = dims_of(node.input(0));
    const auto [first, last] = shape_interval(node, dims.size());
    values = dims.slice(first, last);
    return;
  }
  if (is_one_of(&node, "Where")) return trace_replacement(node, values, steps);
  if (!is_one_of(&node, "Gather Slice Concat Unsqueeze Squeeze Reshape Cast")) return;
  const std::optional<Shape> x = trace(node.input(0), steps);
  if (!x) return;
  const auto size = static_cast<int64_t>(x->size());
  if (node.is("Gather")) {
    for (const int64_t index : trace(node.input(1), steps).value_or(Shape())) {
      if (index >= -size && index < size) values.push_back((*x)[index < 0 ? index + size : index]);
    }
  } else if (node.is("Slice")) {
    const Shape starts = list_of(node, "starts", 1).value_or(Shape());
    const Shape ends = list_of(node, "ends", 2).value_or(Shape());
    if (starts.size() != 1 || ends.size() != 1) return;
    if (node.input(4) && list_of(node, "", 4) != Shape{1}) return;
    const auto [first, last] = clamped_interval(starts[0], ends[0], size);
    values = x->slice(first, last);
  } else if (node.is("Concat")) {
    values = *x;
    for (const Edge* input : node.inputs().subspan(1)) {
      const std::optional<Shape> part = trace(input, steps);
      if (part && values.size() + part->size() <= kMaxRank) values.append(*part);
    }
  } else {
    values = *x;
  }
}

std::optional<Shape> trace(const Edge* edge, int& steps) {
  const int64_t count = count_of(edge);
  if (count < 0 || count > kMaxRank || rank_of(edge) > 1 ||
      !is_in(edge->type, types(DType::Int32, DType::Int64))) {
    return {};
  }
  Shape values;
  if (const Tensor* tensor = edge->known()) {
    for (const int64_t value : to_ints(*tensor)) {
      values.push_back(is_number(value) ? value : kAnyInteger);
    }
  } else if (edge->producer && !is_wide(*edge->producer) && --steps > 0) {
    trace_node(*edge->producer, values, steps);
  }
  if (values.size() != count) return Shape::filled(count, kAnyInteger);
  for (int64_t& value : values) {
    // A size always fits, so a symbol survives a Cast to int32.
    const bool wraps = is_number(value) && value != static_cast<int32_t>(value);
    if (edge->type == DType::Int32 && wraps) value = kAnyInteger;
  }
  return values;
}

}  // namespace

std::optional<Shape> values_of(const Edge* edge) {
  int steps = kMostSteps;
  return trace(edge, steps);
}

Interval shape_interval(const Node& node, size_t rank) {
  const auto size = static_cast<int64_t>(rank);
  return clamped_interval(node.integer("start", 0), node.integer("end", size), size);
}

Shape target_of(const Node* reshape) {
  if (!is_one_of(reshape, "Reshape") || rank_of(reshape->input(0)) < 0 ||
      rank_of(reshape->output()) < 0) {
    return {};
  }
  return dims_of(reshape->output());
}

std::optional<Shape> constant_target(const Node& reshape, const Shape& from, Shape to) {
  size_t open = 0;
  bool copies_symbol = false;
  for (size_t axis = 0; axis < to.size(); ++axis) {
    if (to[axis] == 0) return {};
    if (to[axis] > 0) continue;
    const bool is_copy = axis < from.size() && from[axis] == to[axis];
    copies_symbol |= is_copy;
    open += !is_copy;
    to[axis] = is_copy ? 0 : -1;
  }
  // Beside a size that is 0 in some run, -1 is an error. It may only stay one.
  const bool had_open = contains(values_of(reshape.input(1)).value_or(Shape()), -1);
  if (open > 1 || (open == 1 && copies_symbol && !(reshape.is("Reshape") && had_open))) return {};
  return to;
}

}  // namespace onnxlet
