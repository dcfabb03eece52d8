// Embedding tables that are also the weights of a language model's last layer.
#pragma once

#include "graph/graph.h"

namespace onnxlet {

// A GatherBlockQuantized of a MatMulNBits's weights becomes onnxlet.GatherNBits, which shares their
// packed form. This comes before folding, which hides where a reshaped table came from.
void share_tied_weights(Graph& graph);

}  // namespace onnxlet
