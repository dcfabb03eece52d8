#include "passes/subgraphs.h"

#include "core/elements.h"

namespace onnxlet {
namespace {

// The input of the node that the subgraph's first capture stands for.
size_t first_capture(const Node& node, const Graph& subgraph) {
  size_t index = node.own_input_count();
  for (const Graph* earlier : node.subgraphs()) {
    if (earlier == &subgraph) break;
    index += earlier->captures.size();
  }
  return index;
}

}  // namespace

bool inline_branch(Rewriter& rewriter, Node& node) {
  const Tensor* condition = node.is("If") ? node.input(0)->known() : nullptr;
  if (!condition || condition->type() != DType::Bool || condition->size() != 1) return false;
  Graph& branch = *node.find(to_int(*condition) != 0 ? "then_branch" : "else_branch")->graph;

  for (const Port& port : branch.outputs) port.edge->ports.clear();
  for (size_t i = 0; i < branch.outputs.size(); ++i) {
    if (node.output(i)) rewriter.graph().replace(node.output(i), branch.outputs[i].edge);
  }
  size_t input = first_capture(node, branch);
  for (Edge* capture : branch.captures) rewriter.graph().replace(capture, node.input(input++));
  for (auto& inner : branch.nodes) rewriter.graph().nodes.push_back(std::move(inner));
  for (auto& edge : branch.edges) rewriter.graph().edges.push_back(std::move(edge));
  return true;
}

void bind_captures(const Node& node, Graph& subgraph) {
  size_t input = first_capture(node, subgraph);
  for (Edge* capture : subgraph.captures) {
    const Edge* outer = node.input(input++);
    capture->type = outer->type;
    capture->dims = outer->dims;
    if (outer->constant) subgraph.replace(capture, subgraph.add_constant(outer->constant));
  }
}

void drop_unused_captures(Rewriter& rewriter, Node& node, Graph& subgraph) {
  const size_t first = first_capture(node, subgraph);
  std::vector<Edge*>& captures = subgraph.captures;
  size_t kept = first;
  for (size_t i = first; i < node.inputs().size(); ++i) {
    if (i - first < captures.size() && !captures[i - first]->is_used()) {
      rewriter.set_input(node, i, nullptr);
    } else {
      node.set_input(kept++, node.input(i));
    }
  }
  node.keep_inputs(kept);
  std::erase_if(captures, [](const Edge* capture) { return !capture->is_used(); });
}

}  // namespace onnxlet
