// The activation that a pass has fused into a node, kept as its "$activation" attribute.
#pragma once

#include "kernels/elementwise/activation.h"
#include "ops/node_reader.h"

namespace onnxlet {

// Of kind None where the node has none.
Activation read_activation(NodeReader& node);
Activation activation_of(const Node& node);

void set_activation(Node& node, Activation activation);

}  // namespace onnxlet
