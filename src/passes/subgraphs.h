// What passes between a graph and those within its nodes.
#pragma once

#include "passes/rewriter.h"

namespace onnxlet {

// Replaces an If whose condition is a constant with the nodes of the branch that it takes.
bool inline_branch(Rewriter& rewriter, Node& node);

// Tells a subgraph of `node` what is known of the values that it captures, constants included.
void bind_captures(const Node& node, Graph& subgraph);

void drop_unused_captures(Rewriter& rewriter, Node& node, Graph& subgraph);

}  // namespace onnxlet
