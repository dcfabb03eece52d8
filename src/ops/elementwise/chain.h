// onnxlet.Chain: several float32 elementwise operators in one pass over memory.
#pragma once

#include <span>

#include "graph/graph.h"

namespace onnxlet {

inline constexpr size_t kLongestChain = 15;

// Whether the node is an elementwise one that a chain can hold. Its type must be known.
bool is_chainable(const Node& node);

// Adds a Chain that gives what the last of `nodes` gives, and returns its output. The nodes are in
// running order, and each but the last is read by a later one.
Edge* add_chain(Graph& graph, std::span<Node* const> nodes);

}  // namespace onnxlet
