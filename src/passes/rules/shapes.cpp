// Arithmetic on shapes, done once where inference can tell its result.
#include <algorithm>

#include "core/elements.h"
#include "passes/rules/rules.h"

namespace onnxlet {

bool fold_shape_values(Rewriter& rewriter, Node& node) {
  if (node.is("Size")) {
    const int64_t count = count_of(node.input(0));
    return count >= 0 &&
           rewriter.replace(node, rewriter.graph().add_constant(Tensor::scalar(count)));
  }
  if (!is_one_of(&node, "Shape Gather Slice")) return false;
  const Edge* y = node.output();
  const std::optional<Shape> values = values_of(y);
  if (!values) return false;
  Tensor tensor(y->type, dims_of(y));
  for (size_t i = 0; i < values->size(); ++i) {
    if (!is_number((*values)[i])) return false;
    store_int(y->type, tensor.raw(), i, (*values)[i]);
  }
  return rewriter.replace(node, rewriter.graph().add_constant(tensor));
}

// Exporters read the length of a cache off its repeated heads, which would then have to be made.
bool read_size_before_expansion(Rewriter& rewriter, Node& node) {
  constexpr int kMostSteps = 6;
  if (!is_one_of(&node, "Shape Gather Slice")) return false;
  const Node* shape = node.is("Shape") ? &node : made_by(node.input(0), "Shape");
  const Shape size = shape ? values_of(node.output()).value_or(Shape()) : Shape();
  if (size.size() != 1 || !is_symbol(size[0])) return false;
  Edge* x = shape->input(0);
  for (int step = 0; step < kMostSteps; ++step) {
    const Node* move = made_by(x, "Cast Expand Reshape Tile Transpose Unsqueeze");
    if (!move || rank_of(move->input(0)) < 0) return false;
    x = move->input(0);
    if (!contains(*x->dims, size[0])) return false;
    if (!is_one_of(move, "Expand Tile")) continue;
    const Node* unsqueeze = made_by(x, "Unsqueeze");
    if (unsqueeze && rank_of(unsqueeze->input(0)) >= 0 &&
        contains(*unsqueeze->input(0)->dims, size[0])) {
      x = unsqueeze->input(0);
    }
    const int64_t axis = std::ranges::find(*x->dims, size[0]) - x->dims->begin();
    const Tensor index = Tensor::scalar(axis).reshaped(dims_of(node.output()));
    Edge* sizes = rewriter.emit("Shape", {x});
    return rewriter.replace(node,
                            rewriter.emit("Gather", {sizes, rewriter.graph().add_constant(index)}));
  }
  return false;
}

// Sizes that are the input's own along the same axis become zeros, which Reshape copies.
bool fix_reshape_target(Rewriter& rewriter, Node& node) {
  const Edge* shape = node.input(1);
  if (!node.is("Reshape") || rank_of(shape) != 1 || shape->constant) return false;
  std::optional<Shape> target = values_of(shape);
  if (!target || shape->type != DType::Int64) return false;
  if (node.integer("allowzero", 0) != 0 && contains(*target, 0)) return false;
  for (int axis = 0; axis < target->size(); ++axis) {
    int64_t& size = (*target)[axis];
    if (is_number(size)) continue;
    if (size != dim_of(node.input(0), axis)) return false;
    size = 0;
  }
  node.erase("allowzero");
  rewriter.set_input(node, 1, rewriter.ints(*target));
  rewriter.revisit();
  return true;
}

}  // namespace onnxlet
