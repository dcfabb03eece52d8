// Tells the sizes that a graph computes from the zeros that it writes to have a size copied.
#include "core/elements.h"
#include "passes/exporters/exporters.h"
#include "passes/match.h"

namespace onnxlet {
namespace {

constexpr int kFirstOpsetWithAllowZero = 14;

// Whether the edge is made of nothing but tensors' sizes and constants other than 0.
bool holds_sizes(const Edge* edge, int& steps) {
  if (const Tensor* tensor = edge->known()) {
    if (tensor->size() > kMaxRank || !is_in(tensor->type(), kNumbers)) return false;
    for (const double value : to_doubles(*tensor)) {
      if (value == 0) return false;
    }
    return true;
  }
  const Node* node = edge->producer;
  if (!node || is_wide(*node) || --steps < 0) return false;
  if (is_one_of(node, "Shape Size")) return true;
  if (is_one_of(node,
                "Gather Unsqueeze Squeeze Slice Split Reshape Cast Identity ReduceProd "
                "Floor Ceil Sqrt")) {
    return holds_sizes(node->input(0), steps);
  }
  if (!is_one_of(node, "Concat Mul Div Add Sub Min Max")) return false;
  bool is_computed = node->is("Concat");
  for (const Edge* input : node->inputs()) {
    if (!holds_sizes(input, steps)) return false;
    is_computed |= !is_constant(input);
  }
  return is_computed;
}

}  // namespace

void take_computed_sizes_literally(Graph& graph) {
  for (const auto& node : graph.nodes) {
    const Edge* target = node->is("Reshape") ? node->input(1) : nullptr;
    int steps = 96;
    if (!target || is_constant(target) || !holds_sizes(target, steps)) continue;
    node->opset = std::max(node->opset, kFirstOpsetWithAllowZero);
    node->set_integer("allowzero", 1);
  }
}

}  // namespace onnxlet
