// Nodes whose output is their input.
#include <cmath>

#include "passes/rules/rules.h"

namespace onnxlet {
namespace {

// Whether the Expand asks for nothing but what `edge` has, so that it refuses nothing either.
bool expands_to(const Node& expand, const Edge* edge) {
  const std::optional<Shape> sizes = values_of(expand.input(1));
  if (!sizes || rank_of(expand.input(1)) != 1 || static_cast<int>(sizes->size()) > rank_of(edge))
    return false;
  auto axis = -static_cast<int64_t>(sizes->size());
  for (const int64_t size : *sizes) {
    if (size != 1 && size != dim_of(edge, axis)) return false;
    ++axis;
  }
  return true;
}

// For a node whose output has the type and the shape of its input.
bool moves_nothing(const Node& node) {
  if (node.is("Slice")) return is_filled_with(list_of(node, "", 4), 1);
  if (node.is("Pad")) {
    const std::optional<Shape> pads = list_of(node, "pads", 1);
    return is_filled_with(pads, 0) && pads->size() == 2 * rank_of(node.output());
  }
  if (node.is("Expand")) return expands_to(node, node.input(0));
  if (node.is("Transpose"))
    return permutation_of(node.output()) == all_axes(rank_of(node.output()));
  return is_one_of(&node, "Reshape Flatten") || (node.is("Concat") && node.inputs().size() == 1);
}

bool is_neutral(const WithConstant& step) {
  const std::optional<float> value = scalar_beside(step.constant, step.x);
  if (!value) return false;
  // Adding +0 turns -0 into +0.
  return step.scales() ? *value == 1 : *value == 0 && std::signbit(*value) == step.node->is("Add");
}

}  // namespace

bool remove_no_op(Rewriter& rewriter, Node& node) {
  Edge* x = node.input(0);
  const Edge* y = node.output();
  if (!x || !y) return false;
  if (const WithConstant step = with_constant(&node)) {
    return is_neutral(step) && rewriter.replace(node, step.x);
  }
  if (node.is("Identity")) return rewriter.replace(node, x);
  if (x->type != y->type || x->type == DType::Undefined) return false;
  if (node.is("Dropout")) {
    const Edge* training = node.input(2);
    const bool trains = training && !(training->type == DType::Bool && training->known() &&
                                      count_of(training) == 1 && !*training->known()->data<bool>());
    const bool has_mask = node.output(1) && node.output(1)->is_used();
    return node.opset >= 7 && !trains && !has_mask && rewriter.replace(node, x);
  }
  // A saturating Cast to an 8-bit float changes infinities even of its own type.
  const bool is_same = node.is("Cast") ? is_in(x->type, kNumbers | kBool)
                                       : x->dims && x->dims == y->dims && moves_nothing(node);
  return is_same && rewriter.replace(node, x);
}

// CastLike needs only the type of its second input. As a Cast it folds, and lets go of that input.
bool fix_cast_type(Rewriter& rewriter, Node& node) {
  if (!node.is("CastLike") || !node.attributes.empty()) return false;
  const DType type = node.input(1)->type;
  if (!is_in(type, kNumbers | kBool)) return false;
  Node& cast = rewriter.add("Cast", {node.input(0)}).set_integer("to", static_cast<int64_t>(type));
  return rewriter.replace(node, cast.output());
}

// An operand that is expanded to the shape of another would be broadcast to it anyway.
bool skip_expansion(Rewriter& rewriter, Node& node) {
  if (!is_one_of(&node, "Add Sub Mul Div And Or Where")) return false;
  for (size_t i = 0; i < node.inputs().size(); ++i) {
    const Node* expand = made_by(node.input(i), "Expand");
    for (const Edge* other : node.inputs()) {
      if (!expand || other == node.input(i) || !expands_to(*expand, other)) continue;
      rewriter.set_input(node, i, expand->input(0));
      rewriter.revisit();
      return true;
    }
  }
  return false;
}

}  // namespace onnxlet
