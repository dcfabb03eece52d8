// A recurrent net that is written as a loop multiplies one row of its input in each iteration. One
// product of all rows, before the loop, reads the weights once.
#include "passes/rules/rules.h"

namespace onnxlet {
namespace {

// The constant matrix that the node multiplies a slice of `whole` by, or null.
Edge* weights_for(const Node* product, const Edge* slice, const Edge* whole) {
  if (!is_one_of(product, "MatMul") || product->input(0) != slice) return nullptr;
  Edge* weights = product->input(1);
  const bool fits = is_constant(weights) && is_float(weights) && rank_of(weights) == 2 &&
                    is_float(whole) && rank_of(whole) >= 2 && !is_constant(whole) &&
                    dim_of(whole, -1) == dim_of(weights, 0);
  return fits ? weights : nullptr;
}

Edge* multiplied(Rewriter& rewriter, const Node& product, Edge* whole) {
  Edge* weights = rewriter.graph().add_constant(product.input(1)->constant);
  return rewriter.graph().add_node(product, "MatMul", {whole, weights}).output();
}

bool hoist_from_loop(Rewriter& rewriter, Node& loop, Graph& body) {
  const size_t first = loop.own_input_count();
  for (size_t i = 0; i < body.captures.size(); ++i) {
    Node* gather = body.captures[i]->sole_reader();
    if (!is_one_of(gather, "Gather") || gather->input(0) != body.captures[i] ||
        gather->integer("axis", 0) != 0 || !gather->output()) {
      continue;
    }
    const Node* product = gather->output()->sole_reader();
    if (!weights_for(product, gather->output(), loop.input(first + i))) continue;
    rewriter.set_input(loop, first + i, multiplied(rewriter, *product, loop.input(first + i)));
    gather->output()->dims.reset();
    body.replace(product->output(), gather->output());
    return true;
  }
  return false;
}

bool hoist_from_scan(Rewriter& rewriter, Node& scan, Graph& body) {
  const size_t count = scan.own_input_count();
  if (scan.opset < 9 || scan.find("scan_input_axes") || body.inputs.size() != count) return false;
  for (size_t i = count - scan.integer("num_scan_inputs", 0); i < count; ++i) {
    Port& slice = body.inputs[i];
    const Node* product = slice.edge->sole_reader();
    if (!weights_for(product, slice.edge, scan.input(i))) continue;
    rewriter.set_input(scan, i, multiplied(rewriter, *product, scan.input(i)));
    slice.declared.shape.reset();
    slice.edge->dims.reset();
    body.replace(product->output(), slice.edge);
    return true;
  }
  return false;
}

}  // namespace

bool hoist_loop_product(Rewriter& rewriter, Node& node) {
  if (!is_one_of(&node, "Loop Scan")) return false;
  Graph& body = *node.subgraphs()[0];
  if (!(node.is("Loop") ? hoist_from_loop : hoist_from_scan)(rewriter, node, body)) return false;
  body.tidy();
  rewriter.revisit();
  return true;
}

}  // namespace onnxlet
