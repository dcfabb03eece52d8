// The one reducer: any axes of a tensor of any number type.
#pragma once

#include "kernels/reduction/reduce.h"
#include "ops/call.h"

namespace onnxlet {

// One bit for each axis.
using AxisSet = uint32_t;

// Throws for an axis that is out of range. One that is named twice counts once.
AxisSet axis_set(Ints axes, size_t rank);

// The axes from `first` up to `last`.
constexpr AxisSet axis_range(size_t first, size_t last) { return (1U << last) - (1U << first); }

// The shape around those axes.
AxisSplit split_at(const Shape& shape, size_t first, size_t last);

// With 1 along the axes, or without them.
Shape reduced_shape(const Shape& shape, AxisSet axes, bool keeps_dims = true);

// A new tensor with 1 along the axes. Its type is x's working type, but float64 for a product of
// floats.
Tensor reduced(const RunCall& call, Reduction reduction, const Tensor& x, AxisSet axes);

// The same, divided by the number of elements that went into each result.
Tensor averaged(const RunCall& call, Reduction reduction, const Tensor& x, AxisSet axes);

}  // namespace onnxlet
