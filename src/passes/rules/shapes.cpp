// Arithmetic on shapes, done once where inference can tell its result.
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
