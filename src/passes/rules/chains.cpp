// Elementwise operators that only feed each other run as one, in one pass over memory.
#include <algorithm>

#include "ops/elementwise/chain_description.h"
#include "passes/rules/rules.h"

namespace onnxlet {
namespace {

// Node::scratch is otherwise the node's position.
constexpr uint32_t kTaken = UINT32_MAX;

bool is_read_only_within(const Edge* edge, std::span<Node* const> chain) {
  if (!is_read_at_most(edge, 2 * chain.size())) return false;
  for (const Reader reader : edge->readers) {
    if (std::ranges::find(chain, reader.node) == chain.end()) return false;
  }
  return true;
}

// The latest node that can join the chain at its front.
Node* next_link(std::span<Node* const> chain) {
  Node* latest = nullptr;
  for (const Node* link : chain) {
    for (const Edge* input : link->inputs()) {
      Node* node = input ? input->producer : nullptr;
      if (!node || node->scratch == kTaken || (latest && latest->scratch > node->scratch)) continue;
      if (is_chainable(*node) && is_read_only_within(input, chain)) latest = node;
    }
  }
  return latest;
}

}  // namespace

void form_chains(Graph& graph) {
  const size_t count = graph.nodes.size();
  for (size_t i = 0; i < count; ++i) graph.nodes[i]->scratch = i;
  for (size_t i = count; i-- > 0;) {
    Node* link = graph.nodes[i].get();
    if (link->scratch == kTaken || !is_chainable(*link)) continue;
    std::vector<Node*> chain;
    for (; link && chain.size() < kLongestChain; link = next_link(chain)) {
      link->scratch = kTaken;
      chain.insert(chain.begin(), link);
    }
    if (chain.size() == 1) continue;
    graph.replace(chain.back()->output(), add_chain(graph, chain));
    for (Node* node : chain) node->keep_inputs(0);
  }
  graph.tidy();
}

}  // namespace onnxlet
