// Float32 weights that 16 bits hold exactly take only those on the GPU. That is what the optimizer
// makes of a 16-bit model, and what many float32 models were trained as.
#pragma once

#include "graph/graph.h"

namespace onnxlet::gpu {

// Whether this is a float32 constant of some size, which all its readers take in any float type.
// If one did not, the GPU would hold it twice.
bool may_be_narrowed(const Edge* edge);

// Bfloat16 or Float16 if that holds each element of a float32 tensor, and else Float32.
DType narrowest_type(const Tensor& tensor);

// What a constant takes on the GPU, or will at best if it is not loaded.
uint64_t held_bytes(const Edge& edge);

}  // namespace onnxlet::gpu
