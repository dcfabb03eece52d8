// Outputs of another type than the one in which an operator computes.
#pragma once

#include "ops/call.h"

namespace onnxlet {

// Where to compute a declared output in `type`: the output itself if it has that type, and
// otherwise a temporary.
Tensor result_for(RunCall& call, size_t index, DType type);

// Converts that result into the output, unless it is there already.
void deliver(RunCall& call, size_t index, const Tensor& result);

}  // namespace onnxlet
