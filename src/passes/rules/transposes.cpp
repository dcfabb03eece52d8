// Transposes move downstream, so that they meet and cancel: op(Transpose(x)) is Transpose(op'(x)).
// Throughout, axis i of the operator's input is axis order[i] of x.
#include <algorithm>

#include "core/sort.h"
#include "ops/call.h"
#include "passes/rules/layout.h"
#include "passes/rules/rules.h"

namespace onnxlet {
namespace {

// Whether elements change places when a tensor of these dimensions is transposed.
bool moves_elements(const Shape& dims, const Shape& order) {
  int64_t last = -1;
  for (const int64_t axis : order) {
    if (dims[axis] == 1) continue;
    if (axis < last) return true;
    last = axis;
  }
  return false;
}

// The dimensions that an operand broadcasts as.
Shape raised_dims(const Edge* edge, size_t rank) {
  Shape dims = Shape::filled(rank - rank_of(edge), 1);
  dims.append(dims_of(edge));
  return dims;
}

// Whether undoing `order` on an operand copies nothing at run time.
bool is_free_to_undo(const Edge* edge, const Shape& order) {
  if (is_constant(edge)) return true;
  const Shape dims = raised_dims(edge, order.size());
  const std::optional<Shape> own = permutation_of(edge);
  if (!own || own->size() != order.size()) return !moves_elements(dims, inverse(order));
  return !moves_elements(dims.permuted(inverse(*own)), own->permuted(inverse(order)));
}

// The permutation that puts axes in the order of their keys. Ties keep their order.
Shape ranks_of(const Shape& keys) {
  Shape sorted;
  const auto precedes = [&](size_t a, size_t b) { return keys[a] < keys[b]; };
  for (const uint32_t axis : sorted_order(keys.size(), precedes)) sorted.push_back(axis);
  return inverse(sorted);
}

// Where a new axis goes that comes before axis `next`: beside its neighbour.
int64_t key_before(const Shape& order, size_t next) {
  return order[std::min(next, order.size() - 1)];
}

// Whether no element of a Reshape's target stands for the input's size along its own axis.
bool has_only_sizes(const Node& reshape) {
  const std::optional<Shape> values = values_of(reshape.input(1));
  if (!values || reshape.integer("allowzero", 0) != 0) return values.has_value();
  return std::ranges::all_of(*values, [](int64_t size) { return size != 0 && is_number(size); });
}

class Sinking {
 public:
  Sinking(Rewriter& rewriter, Node& node, const Shape& order)
      : rewriter_(rewriter), node_(node), order_(order), rank_(order.size()) {}

  bool unary() { return finish(moved(), order_); }

  bool all_operands() {
    const bool is_concat = node_.is("Concat");
    if (rank_of(node_.output()) != rank_) return false;
    for (const Edge* input : node_.inputs()) {
      if (rank_of(input) < 0 || (is_concat && rank_of(input) != rank_)) return false;
      if (!feeds_convolution() && !is_free_to_undo(input, order_)) return false;
    }
    const int64_t axis = is_concat ? mapped(node_.integer("axis", 1)) : 0;
    std::vector<Edge*> inputs;
    for (Edge* input : node_.inputs()) {
      inputs.push_back(count_of(input) == 1 && !is_concat ? input : undone(input));
    }
    Node& copy = rewriter_.copy(node_);
    for (size_t i = 0; i < inputs.size(); ++i) copy.set_input(i, inputs[i]);
    if (is_concat) copy.set_integer("axis", axis);
    return finish(copy, order_);
  }

  bool quantization() {
    if (node_.integer("block_size", 0) != 0 || rank_of(node_.input(1)) < 0) return false;
    return count_of(node_.input(1)) == 1 || node_.opset < 13 ? unary() : along_axis(1, true);
  }

  bool dynamic_quantization() {
    Node& copy = moved();
    // The scale and the zero point are scalars.
    for (size_t i = 1; i < node_.outputs.size(); ++i) {
      if (node_.output(i)) rewriter_.replace(node_.output(i), copy.output(i));
    }
    copy.output()->scratch = kSettled;
    return rewriter_.replace(node_, rewriter_.transposed(copy.output(), order_));
  }

  bool softmax() {
    // It is fastest along the last axis.
    const size_t axis = resolve_axis(node_.integer("axis", -1), rank_);
    const bool leaves_last = axis == rank_ - 1 && order_[axis] != axis;
    return node_.opset >= 13 && !leaves_last && along_axis(-1, true);
  }

  bool split() { return along_axis(0, true); }

  bool gather() {
    const int rank = rank_of(node_.input(1));
    return (rank == 0 || rank == 1) && along_axis(0, rank == 1);
  }

  bool arg_extreme() { return along_axis(0, keeps_axes(node_)); }

  bool reduction() {
    const std::optional<Shape> axes = reduced_axes(node_);
    if (!axes) return false;
    const Shape order = keeps_axes(node_) ? order_ : without(*axes);
    return finish(with_axes(moved(), 1, order_.permuted(*axes)), order);
  }

  bool unsqueeze() {
    const size_t rank = rank_of(node_.output());
    const Shape axes = resolve_axes(list_of(node_, "axes", 1).value_or(Shape()), rank);
    Shape keys;
    for (size_t axis = 0, old = 0; axis < rank; ++axis) {
      keys.push_back(key_before(order_, old));
      if (!contains(axes, static_cast<int64_t>(axis))) ++old;
    }
    const Shape order = ranks_of(keys);
    return !axes.empty() && finish(with_axes(moved(), 1, order.permuted(axes)), order);
  }

  bool slice() {
    std::optional<Shape> axes = list_of(node_, "axes", 3);
    const int64_t count = node_.input(1) ? count_of(node_.input(1)) : node_.integers("ends").size();
    if (!axes || count <= 0) return false;
    const Shape moved_axes = mapped(axes->empty() ? all_axes(count) : *axes);
    return finish(with_axes(moved(), 3, moved_axes), order_);
  }

  bool pad() {
    if (node_.input(3)) {
      const Shape axes = mapped(list_of(node_, "", 3).value_or(Shape()));
      return !axes.empty() && finish(with_axes(moved(), 3, axes), order_);
    }
    if (node_.input(1)) return with_operands_by_axis();
    const Ints pads = node_.integers("pads");
    if (pads.size() != 2 * rank_) return false;
    const Shape moved_pads = Shape(pads).permuted(positions(2));
    return finish(moved().set_integers("pads", moved_pads), order_);
  }

  bool resize() {
    // Its output is mostly larger than its input, and so dearer to transpose.
    if (!feeds_convolution()) return false;
    // Until then the scales are attributes.
    if (node_.opset < 9) return false;
    if (!node_.find("axes")) return with_operands_by_axis();
    const Shape axes = mapped(Shape(node_.integers("axes")));
    return !axes.empty() && finish(moved().set_integers("axes", axes), order_);
  }

  // For one that keeps the axes at both ends, and regroups some that lie together in x as well.
  bool reshape() {
    const Shape from = dims_of(node_.input(0));
    const Shape to = dims_of(node_.output());
    const size_t most = std::min(rank_, to.size());
    size_t head = 0;
    size_t tail = 0;
    while (head < most && from[head] == to[head]) ++head;
    while (head + tail < most && from[rank_ - 1 - tail] == to[to.size() - 1 - tail]) ++tail;

    const Shape source = from.permuted(inverse(order_));
    int64_t previous = -1;
    for (size_t axis = head; axis < rank_ - tail; ++axis) {
      if (from[axis] == 1) continue;
      if (previous >= 0) {
        if (order_[axis] < previous) return false;
        const Shape between = source.slice(previous + 1, order_[axis]);
        if (between != Shape::filled(between.size(), 1)) return false;
      }
      previous = order_[axis];
    }
    Shape keys = order_.slice(0, head);
    while (keys.size() < to.size() - tail) {
      keys.push_back(previous >= 0 ? previous : key_before(order_, head));
    }
    keys.append(order_.slice(rank_ - tail));
    const Shape order = ranks_of(keys);
    const std::optional<Shape> fixed = constant_target(node_, source, to.permuted(inverse(order)));
    if (!fixed && !has_only_sizes(node_)) return false;
    Edge* target = fixed
                       ? rewriter_.ints(*fixed)
                       : rewriter_.emit("Gather", {node_.input(1), rewriter_.ints(inverse(order))});
    Node& reshape = rewriter_.add("Reshape", {undone(node_.input(0)), target});
    if (!fixed) reshape.set_integer("allowzero", 1);
    return finish(reshape, order);
  }

  bool shape() {
    const auto [first, last] = shape_interval(node_, rank_);
    Edge* sizes = rewriter_.emit("Shape", {undone(node_.input(0))});
    Edge* axes = rewriter_.ints(order_.slice(first, last));
    return rewriter_.replace(node_, rewriter_.emit("Gather", {sizes, axes}));
  }

 private:
  bool feeds_convolution() const { return node_.output()->scratch == kFeedsConvolution; }

  int64_t mapped(int64_t axis) const { return order_[resolve_axis(axis, rank_)]; }
  Shape mapped(const Shape& axes) const { return order_.permuted(resolve_axes(axes, rank_)); }

  // The order of an output that lacks these axes.
  Shape without(const Shape& axes) const {
    Shape keys;
    for (size_t axis = 0; axis < rank_; ++axis) {
      if (!contains(axes, static_cast<int64_t>(axis))) keys.push_back(order_[axis]);
    }
    return ranks_of(keys);
  }

  // Where x's entries are in a list that has one for each axis, `times` over.
  Shape positions(size_t times) const {
    Shape result;
    for (size_t i = 0; i < times * rank_; ++i) {
      result.push_back(inverse(order_)[i % rank_] + static_cast<int64_t>(i - i % rank_));
    }
    return result;
  }

  Edge* undone(Edge* edge) {
    if (rank_of(edge) >= 0 && rank_of(edge) < rank_) {
      edge = rewriter_.emit("Unsqueeze", {edge, rewriter_.ints(all_axes(rank_ - rank_of(edge)))});
    }
    return rewriter_.transposed(edge, inverse(order_));
  }

  // A copy of the node that reads x.
  Node& moved() {
    Edge* x = undone(node_.input(0));
    Node& copy = rewriter_.copy(node_);
    copy.set_input(0, x);
    return copy;
  }

  // They are an attribute in the opsets in which the operator has one input.
  Node& with_axes(Node& copy, size_t input, const Shape& values) {
    if (!copy.input(1)) return copy.set_integers("axes", values);
    Tensor list = Tensor::from_ints(values);
    // Slice's operands all have one type.
    if (copy.is("Slice") && copy.input(1)->type == DType::Int32) {
      list = converted(list, DType::Int32);
    }
    copy.set_input(input, rewriter_.graph().add_constant(list));
    return copy;
  }

  bool along_axis(int64_t default_axis, bool keeps_axis) {
    const auto axis =
        static_cast<int64_t>(resolve_axis(node_.integer("axis", default_axis), rank_));
    return finish(moved().set_integer("axis", order_[axis]), keeps_axis ? order_ : without({axis}));
  }

  // Pad's pads, and Resize's region, scales and sizes.
  bool with_operands_by_axis() {
    Edge* lists[4] = {};
    for (size_t i = 1; i < (node_.is("Pad") ? 2 : 4); ++i) {
      Edge* list = node_.input(i);
      const int64_t count = count_of(list);
      if (!list || count == 0) continue;
      if (rank_of(list) != 1 || (count != rank_ && count != 2 * rank_)) return false;
      lists[i] = rewriter_.emit("Gather", {list, rewriter_.ints(positions(count / rank_))});
    }
    Node& copy = moved();
    for (size_t i = 1; i < 4; ++i) {
      if (lists[i]) copy.set_input(i, lists[i]);
    }
    return finish(copy, order_);
  }

  bool finish(Node& copy, const Shape& order) {
    return replace_transposed(rewriter_, node_, copy, order_, order);
  }

  Rewriter& rewriter_;
  Node& node_;
  Shape order_;
  size_t rank_;
};

using Pass = bool (Sinking::*)();

// The operators whose settings have to be moved each in a way of its own.
struct Passage {
  const char* ops;
  Pass pass;
};

constexpr Passage kPassages[] = {
    {"Concat", &Sinking::all_operands},
    {"QuantizeLinear DequantizeLinear", &Sinking::quantization},
    {"DynamicQuantizeLinear", &Sinking::dynamic_quantization},
    {"Softmax LogSoftmax", &Sinking::softmax},
    {"Split", &Sinking::split},
    {"Gather", &Sinking::gather},
    {"ArgMax ArgMin", &Sinking::arg_extreme},
    {"Squeeze", &Sinking::reduction},
    {"Unsqueeze", &Sinking::unsqueeze},
    {"Slice", &Sinking::slice},
    {"Pad", &Sinking::pad},
    {"Resize Upsample", &Sinking::resize},
    {"Reshape Flatten", &Sinking::reshape},
    {"Shape", &Sinking::shape},
};

Pass passage_through(const Node& node) {
  if (has_any(&node, kElementwise)) return &Sinking::unary;
  if (has_any(&node, kBroadcasts)) return &Sinking::all_operands;
  if (has_any(&node, kReduces)) return &Sinking::reduction;
  for (const Passage& passage : kPassages) {
    if (is_one_of(&node, passage.ops)) return passage.pass;
  }
  return nullptr;
}

// The permutation of a transposed input; for choice, one that moves elements.
std::optional<Shape> order_to_sink(std::span<Edge* const> inputs) {
  std::optional<Shape> found;
  for (const Edge* input : inputs) {
    const std::optional<Shape> order = permutation_of(input);
    // An identity is left where the rank is unknown, to check it. Sinking it would only make
    // another.
    if (!order || *order == all_axes(order->size())) continue;
    if (moves_elements(dims_of(input), inverse(*order))) return order;
    if (!found) found = order;
  }
  return found;
}

}  // namespace

bool is_layout_neutral(const Node& node) { return passage_through(node) && !node.is("Shape"); }

bool merge_transposes(Rewriter& rewriter, Node& node) {
  const std::optional<Shape> order = permutation_of(node.output());
  const std::optional<Shape> earlier = permutation_of(node.input(0));
  return order && earlier && rewriter.replace(node, rewriter.transposed(node.input(0), *order));
}

bool sink_transpose(Rewriter& rewriter, Node& node) {
  const Pass pass = passage_through(node);
  if (!pass || !node.output() || node.output()->scratch == kSettled) return false;
  for (const Edge* output : node.outputs) {
    if (output && rank_of(output) < 0) return false;
  }
  const bool takes_all = pass == &Sinking::all_operands;
  const std::optional<Shape> order =
      order_to_sink(node.inputs().first(takes_all ? node.inputs().size() : 1));
  if (!order || order->size() < 2) return false;
  return (Sinking(rewriter, node, *order).*pass)();
}

}  // namespace onnxlet
