// The optimizer: the passes, in their order.
#pragma once

#include "graph/graph.h"
#include "passes/fold.h"

namespace onnxlet {

// The graph has been through check_and_lower. It is left tidy, and so are its subgraphs.
void optimize(Graph& graph, Folding& folding);

// For a graph that is not optimized: its float16 and bfloat16 values are rounded where they would
// be otherwise, so that results do not depend on the optimizer. Other graphs stay as they are.
void settle_precision(Graph& graph, Folding& folding);

}  // namespace onnxlet
