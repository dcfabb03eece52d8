// The optimizer: the passes, in their order.
#pragma once

#include "graph/graph.h"
#include "passes/fold.h"

namespace onnxlet {

// The graph has been through check_and_lower. It is left tidy, and so are its subgraphs.
void optimize(Graph& graph, Folding& folding);

// The part that a model with 16-bit floats needs with the optimizer off, so as not to overflow
// where onnxruntime does not. Any other model stays as it is.
void widen_without_optimizing(Graph& graph, Folding& folding);

}  // namespace onnxlet
