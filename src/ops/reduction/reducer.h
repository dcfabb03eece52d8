// The one reducer: any axes of a tensor of any number type.
#pragma once

#include "core/axes.h"
#include "kernels/reduction/reduce.h"
#include "ops/call.h"

namespace onnxlet {

// A new tensor with 1 along the axes. Its type is x's working type, but float64 for a product of
// floats.
Tensor reduced(const RunCall& call, Reduction reduction, const Tensor& x, AxisSet axes);

// The same, divided by the number of elements that went into each result.
Tensor averaged(const RunCall& call, Reduction reduction, const Tensor& x, AxisSet axes);

}  // namespace onnxlet
