// Attention by its formula, for what the kernel leaves out: doubles, and handing out the scores.
#pragma once

#include "core/tensor.h"
#include "kernels/attention/attention.h"

namespace onnxlet {

// All operands are of `type`, float32 or float64. `scores`, unless it is null, is a tensor
// [batch, heads, queries, keys] of any floating-point type. The kernel does the work where it can.
void attend(const Attention& attention, DType type, Tensor* scores, ScoreStage stage,
            Workspace& workspace);

// Turns scores into weights in place, and returns their sum before it was brought to 1.
double softmax_of_doubles(double* scores, size_t count);

}  // namespace onnxlet
