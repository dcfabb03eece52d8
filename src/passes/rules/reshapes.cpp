// Operators that exporters wrap in a pair of Reshapes.
#include "core/error.h"
#include "passes/rules/rules.h"

namespace onnxlet {
namespace {

// A channel shuffle's indices are made at load.
constexpr int64_t kMostShuffledChannels = 1 << 16;

// The axis that `split` has in two parts and is otherwise `whole`, or -1.
int split_axis(const Shape& whole, const Shape& split, const Shape& order) {
  for (size_t axis = 0; axis < whole.size() && split.size() == whole.size() + 1; ++axis) {
    if (order != swapped(all_axes(split.size()), axis)) continue;
    if (split[axis] <= 0 || split[axis + 1] <= 0) break;
    Shape joined = split;
    joined[axis] *= joined[axis + 1];
    joined.erase(axis + 1);
    if (joined == whole && whole[axis] <= kMostShuffledChannels) return static_cast<int>(axis);
  }
  return -1;
}

}  // namespace

// Reshape, Transpose, Reshape: a channel shuffle, or a swap of the last two axes.
bool fuse_reshaped_transpose(Rewriter& rewriter, Node& node) {
  const Node* transpose = node.is("Reshape") ? made_only_by(node.input(0), "Transpose") : nullptr;
  const Node* first = transpose ? made_only_by(transpose->input(0), "Reshape") : nullptr;
  const Shape middle = target_of(first);
  const std::optional<Shape> order = permutation_of(node.input(0));
  if (middle.size() < 2 || !order || rank_of(first->input(0)) < 2) return false;
  Edge* x = first->input(0);
  const Shape before = dims_of(x);
  const Shape after = target_of(&node);

  const size_t rows = before.size() - 2;
  if (after == swapped(before, rows) && middle.slice(middle.size() - 2) == before.slice(rows) &&
      order == swapped(all_axes(middle.size()), middle.size() - 2)) {
    return rewriter.replace(node, rewriter.transposed(x, swapped(all_axes(before.size()), rows)));
  }

  const int axis = split_axis(before, middle, *order);
  if (axis < 0 || after != before) return false;
  const int64_t groups = middle[axis];
  Tensor indices(DType::Int32, {before[axis]});
  for (int32_t i = 0; i < before[axis]; ++i) {
    indices.data<int32_t>()[i] = static_cast<int32_t>(i % groups * middle[axis + 1] + i / groups);
  }
  Node& gather = rewriter.add("Gather", {x, rewriter.graph().add_constant(indices)});
  return rewriter.replace(node, gather.set_integer("axis", axis).output());
}

// A Slice of what a Gather has shuffled is a Gather of fewer.
bool slice_gather_indices(Rewriter& rewriter, Node& node) {
  const Node* gather = node.is("Slice") ? made_by(node.input(0), "Gather") : nullptr;
  if (!gather || !is_constant(gather->input(1)) || rank_of(gather->input(1)) != 1) return false;
  const int rank = rank_of(node.output());
  const std::optional<Shape> axes = list_of(node, "", 3);
  if (rank < 2 || !axes || axes->size() != 1 || !is_read_at_most(node.input(0), 4)) return false;
  const size_t axis = resolve_axis(gather->integer("axis", 0), rank);
  if (axis != resolve_axis((*axes)[0], rank)) return false;
  for (const Reader reader : node.input(0)->readers) {
    if (!is_one_of(reader.node, "Slice Shape")) return false;
  }
  Edge* indices = rewriter.emit("Slice", {gather->input(1), node.input(1), node.input(2),
                                          rewriter.ints(Shape{0}), node.input(4)});
  Node& part = rewriter.add("Gather", {gather->input(0), indices});
  return rewriter.replace(node, part.set_integer("axis", static_cast<int64_t>(axis)).output());
}

// A Gemm on rows that were flattened for it is a MatMul, and can then take on what follows.
bool fuse_flattened_gemm(Rewriter& rewriter, Node& node) {
  const Node* gemm = node.is("Reshape") ? made_only_by(node.input(0), "Gemm") : nullptr;
  const Node* flatten = gemm ? made_only_by(gemm->input(0), "Reshape") : nullptr;
  if (target_of(flatten).size() != 2 || rank_of(flatten->input(0)) < 2) return false;
  Edge* x = flatten->input(0);
  Edge* weights = gemm->input(1);
  Edge* bias = gemm->input(2);
  Shape wanted = dims_of(x);
  wanted.back() = dim_of(weights, 1);
  if (!is_float(x) || rank_of(weights) != 2 || target_of(&node) != wanted ||
      dim_of(x, -1) != dim_of(flatten->output(), 1) || gemm->opset < 7 ||
      (bias && (rank_of(bias) != 1 || dim_of(bias, 0) != wanted.back())) ||
      gemm->integer("transA", 0) != 0 || gemm->integer("transB", 0) != 0 ||
      gemm->real("alpha", 1) != 1 || gemm->real("beta", 1) != 1) {
    return false;
  }
  Edge* y = rewriter.emit("MatMul", {x, weights});
  if (bias) y = rewriter.emit("Add", {y, bias});
  return rewriter.replace(node, y);
}

}  // namespace onnxlet
