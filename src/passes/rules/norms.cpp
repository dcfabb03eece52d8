// Layer, RMS and group normalization as exporters spell them out, and batch normalization.
#include "passes/rules/rules.h"

namespace onnxlet {
namespace {

// What this edge is the mean of, along one axis that is kept. A negative `axis` is set.
Edge* mean_of(const Edge* edge, int64_t& axis) {
  const Node* mean = made_by(edge, "ReduceMean GlobalAveragePool");
  const std::optional<Shape> axes = mean ? reduced_axes(*mean) : std::nullopt;
  if (!axes || axes->size() != 1 || !keeps_axes(*mean)) return nullptr;
  if (axis < 0) axis = (*axes)[0];
  return axis == (*axes)[0] ? mean->input(0) : nullptr;
}

Edge* root_of_square(const Edge* edge) {
  const Node* square = made_only_by(edge, "Pow Mul");
  if (!square) return nullptr;
  Edge* x = square->input(0);
  const Edge* second = square->input(1);
  return (square->is("Mul") ? second == x : scalar_beside(second, x) == 2) ? x : nullptr;
}

// What this edge is the reciprocal of.
const Edge* denominator_of(const Edge* edge) {
  const Node* node = made_by(edge, "Reciprocal Div");
  if (!node || node->is("Reciprocal")) return node ? node->input(0) : nullptr;
  return scalar_beside(node->input(0), node->input(1)) == 1 ? node->input(1) : nullptr;
}

// sqrt(mean(x * x) + epsilon).
struct Deviation {
  explicit Deviation(const Edge* edge) {
    const Node* root = made_only_by(edge, "Sqrt");
    const WithConstant sum = with_constant(root ? made_only_by(root->input(0), "Add") : nullptr);
    const std::optional<float> added = scalar_beside(sum.constant, sum.x);
    if (!added || !sum.x->sole_reader()) return;
    epsilon = *added;
    x = root_of_square(mean_of(sum.x, axis));
  }

  // The edge that x is the difference of from its own mean.
  Edge* uncentred() {
    const Node* difference = made_by(x, "Sub");
    const bool is_centred =
        difference && mean_of(difference->input(1), axis) == difference->input(0);
    return is_centred ? difference->input(0) : nullptr;
  }

  Edge* x = nullptr;
  int64_t axis = -1;
  float epsilon = 0;
};

// The scale is all ones: a Mul and an Add that follow are folded in like any others.
Edge* emit_norm(Rewriter& rewriter, const char* op, Edge* x, const Deviation& deviation) {
  const int64_t channels = dim_of(x, deviation.axis);
  if (!is_float(x) || channels <= 0) return nullptr;
  Edge* ones = rewriter.filled(channels, 1);
  Shape order = all_axes(rank_of(x));
  order.erase(deviation.axis);
  order.push_back(deviation.axis);
  const bool is_last = deviation.axis == rank_of(x) - 1;
  Node& norm = rewriter.add(op, {is_last ? x : rewriter.transposed(x, order), ones});
  Edge* y = norm.set_real("epsilon", deviation.epsilon).output();
  return is_last ? y : rewriter.transposed(y, inverse(order));
}

// x / deviation, or x * (1 / deviation).
Edge* quotient_norm(Rewriter& rewriter, const Edge* x, const Edge* denominator) {
  Deviation deviation(denominator);
  if (!deviation.x || deviation.x != x) return nullptr;
  // The square may be a product, which reads it twice.
  Edge* uncentred = is_read_at_most(x, 3) ? deviation.uncentred() : nullptr;
  if (uncentred && deviation.x->producer->input(1)->sole_reader()) {
    return emit_norm(rewriter, "LayerNormalization", uncentred, deviation);
  }
  return emit_norm(rewriter, "RMSNormalization", deviation.x, deviation);
}

// TensorFlow's x * s + (beta - mean * s), where s is gamma / deviation.
Edge* tensorflow_norm(Rewriter& rewriter, const Edge* scaled, const Edge* shift) {
  const Node* product = made_only_by(scaled, "Mul");
  const Node* difference = made_only_by(shift, "Sub");
  const Node* scaled_mean = difference ? made_only_by(difference->input(1), "Mul") : nullptr;
  if (!product || !scaled_mean) return nullptr;
  const Edge* s = product->input(1);
  const WithConstant gamma = with_constant(made_by(s, "Mul"));
  if (!gamma || !is_read_at_most(s, 2) || scaled_mean->input(1) != s) return nullptr;
  Deviation deviation(denominator_of(gamma.x));
  Edge* x = deviation.uncentred();
  if (x != product->input(0) || mean_of(scaled_mean->input(0), deviation.axis) != x) return nullptr;
  Edge* y = emit_norm(rewriter, "LayerNormalization", x, deviation);
  if (!y) return nullptr;
  return rewriter.emit("Add", {rewriter.emit("Mul", {y, gamma.constant}), difference->input(0)});
}

}  // namespace

bool recognise_norm(Rewriter& rewriter, Node& node) {
  if (!is_one_of(&node, "Div Mul Add")) return false;
  const Edge* a = node.input(0);
  const Edge* b = node.input(1);
  Edge* y = nullptr;
  if (node.is("Div")) {
    y = quotient_norm(rewriter, a, b);
  } else if (node.is("Add")) {
    y = tensorflow_norm(rewriter, a, b);
  } else {
    if (denominator_of(a)) std::swap(a, b);
    if (b->sole_reader()) y = quotient_norm(rewriter, a, denominator_of(b));
  }
  return y && rewriter.replace(node, y);
}

// PyTorch's InstanceNormalization of [batch, groups, rest], between two Reshapes.
bool recognise_group_norm(Rewriter& rewriter, Node& node) {
  if (!node.is("Reshape")) return false;
  const Node* norm = made_only_by(node.input(0), "InstanceNormalization");
  const Node* split = norm ? made_only_by(norm->input(0), "Reshape") : nullptr;
  const Shape grouped = target_of(split);
  if (grouped.size() != 3) return false;
  Edge* x = split->input(0);
  const int64_t channels = dim_of(x, 1);
  const int64_t groups = grouped[1];
  if (!is_float(x) || grouped[0] != dim_of(x, 0) || target_of(&node) != dims_of(x) ||
      channels <= 0 || !is_vector(norm->input(1), groups) || !is_vector(norm->input(2), groups) ||
      channels % groups != 0) {
    return false;
  }
  const auto by_channel = [&](Edge* values) {
    Edge* column = rewriter.reshaped(values, {groups, 1});
    Edge* repeated = rewriter.emit("Expand", {column, rewriter.ints(Shape{1, channels / groups})});
    return rewriter.reshaped(repeated, {channels});
  };
  Node& whole = rewriter.add("GroupNormalization",
                             {x, by_channel(norm->input(1)), by_channel(norm->input(2))});
  whole.set_integer("num_groups", groups).set_real("epsilon", norm->real("epsilon", 1e-5F));
  return rewriter.replace(node, whole.output());
}

// As a Mul and an Add, it folds into a product before or after it, or joins a chain.
bool split_batch_norm(Rewriter& rewriter, Node& node) {
  if (!node.is("BatchNormalization") || !has_one_output(node) || node.opset < 7 ||
      node.integer("training_mode", 0) != 0 || node.integer("spatial", 1) == 0) {
    return false;
  }
  Edge* x = node.input(0);
  const int64_t channels = dim_of(x, 1);
  if (!is_float(x) || channels <= 0) return false;
  for (const Edge* input : node.inputs().subspan(1)) {
    if (!is_constant(input) || !is_float(input) || dims_of(input) != Shape{channels}) return false;
  }
  Edge* variance =
      rewriter.emit("Add", {node.input(4), rewriter.scalar(node.real("epsilon", 1e-5F))});
  Edge* scale = rewriter.emit("Div", {node.input(1), rewriter.emit("Sqrt", {variance})});
  Edge* shift = rewriter.emit("Sub", {node.input(2), rewriter.emit("Mul", {node.input(3), scale})});
  Shape shape = Shape::filled(rank_of(x) - 1, 1);
  shape[0] = channels;
  Edge* scaled = rewriter.emit("Mul", {x, rewriter.reshaped(scale, shape)});
  return rewriter.replace(node, rewriter.emit("Add", {scaled, rewriter.reshaped(shift, shape)}));
}

}  // namespace onnxlet
