// The optimizer: the passes, in their order.
#pragma once

#include "graph/graph.h"
#include "passes/fold.h"

namespace onnxlet {

// The graph has been through check_and_lower. It is left tidy, and so are its subgraphs.
void optimize(Graph& graph, Folding& folding);

}  // namespace onnxlet
