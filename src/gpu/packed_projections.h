// Makes one product of the three that give a GroupQueryAttention its queries, keys and values,
// which it then takes packed. The product keeps the name of the queries' node.
#pragma once

#include "gpu/device.h"
#include "graph/graph.h"

namespace onnxlet::gpu {

void pack_projections(Graph& graph, const Limits& limits);

}  // namespace onnxlet::gpu
