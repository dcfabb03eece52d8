// The one pass that always runs.
#pragma once

#include "graph/graph.h"

namespace onnxlet {

// Checks the arity and attributes of every node, in subgraphs too, and replaces lowered operators
// by what they stand for. All operators are in the table.
void check_and_lower(Graph& graph);

}  // namespace onnxlet
