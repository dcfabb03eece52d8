// Embedding tables that are also the weights of a language model's last layer.
#pragma once

#include "graph/graph.h"

namespace onnxlet {

// A GatherBlockQuantized of a MatMulNBits's weights becomes onnxlet.GatherNBits, which shares their
// packed form. A MatMul with the Transpose of a table reads that as it lies. This comes before
// folding, which hides where a reshaped or transposed table came from.
void share_tied_weights(Graph& graph);

// Whether a Gather or the like reads the edge as its table.
bool is_picked_from(const Edge* table);

}  // namespace onnxlet
