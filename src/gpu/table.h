// The operators that run on the GPU.
#pragma once

#include "gpu/kernel.h"

namespace onnxlet::gpu {

// Null if the node's operator has no shader.
const KernelRow* find_kernel_row(const Node& node);

void for_each_row(FunctionRef<void(const KernelRow&)> visit);

}  // namespace onnxlet::gpu
