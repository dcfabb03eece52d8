// onnxruntime's forms of GELU, lowered to the standard's operators.
#include "ops/op.h"

namespace onnxlet {
namespace {

Node& add_gelu(NodeReader& node, Graph& graph) {
  Edge* x = node.input(0);
  if (node.has_input(1)) x = graph.add_node(node.node(), "Add", {x, node.input(1)}).output();
  return graph.add_node(node.node(), "Gelu", {x});
}

std::vector<Edge*> lower_gelu(NodeReader& node, Graph& graph) {
  return {add_gelu(node, graph).output()};
}

std::vector<Edge*> lower_fast_gelu(NodeReader& node, Graph& graph) {
  return {add_gelu(node, graph).set_text("approximate", "tanh").output()};
}

std::vector<Edge*> lower_quick_gelu(NodeReader& node, Graph& graph) {
  Node& swish = graph.add_node(node.node(), "Swish", {node.input(0)});
  return {swish.set_real("alpha", node.real("alpha", 1.702F)).output()};
}

constexpr OpRow kRows[] = {
    {"com.microsoft.BiasGelu", {1}, {2, 2}, kFloats, lower_gelu},
    {"com.microsoft.FastGelu", {1}, {1, 2}, kFloats, lower_fast_gelu},
    {"com.microsoft.Gelu", {1}, {1, 1}, kFloats, lower_gelu},
    {"com.microsoft.QuickGelu", {1}, {1, 1}, kFloats, lower_quick_gelu},
};

}  // namespace

OpRows contrib_gelu_ops() { return kRows; }

}  // namespace onnxlet
