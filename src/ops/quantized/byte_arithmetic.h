// The settings of onnxlet.QuantizedAdd.
#pragma once

#include "graph/node.h"
#include "kernels/int8/quantize.h"

namespace onnxlet {

// What the bytes of both operands stand for, and those of the sum.
struct SumGrids final : NodeData {
  ByteGrid grids[3]{};
};

}  // namespace onnxlet
