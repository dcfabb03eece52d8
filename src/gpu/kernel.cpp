#include "gpu/kernel.h"

#include "ops/table.h"

namespace onnxlet::gpu {

ShapedByCpu::ShapedByCpu(NodeReader& node)
    : op_(find_row(node.node())->implementation.create(node)) {}

}  // namespace onnxlet::gpu
