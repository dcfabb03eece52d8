// Sets of axes, as reductions and normalizations take them.
#pragma once

#include "core/shape.h"

namespace onnxlet {

// One bit for each axis.
using AxisSet = uint32_t;

constexpr bool has_axis(AxisSet axes, size_t axis) { return (axes >> axis & 1) != 0; }

// Throws for an axis that is out of range. One that is named twice counts once.
AxisSet axis_set(Ints axes, size_t rank);

// The axes from `first` up to `last`.
constexpr AxisSet axis_range(size_t first, size_t last) { return (1U << last) - (1U << first); }

// The shape around those axes.
AxisSplit split_at(const Shape& shape, size_t first, size_t last);

// With 1 along the axes, or without them.
Shape reduced_shape(const Shape& shape, AxisSet axes, bool keeps_dims = true);

// The order of axes that undoes this one.
Shape inverse(const Shape& permutation);

}  // namespace onnxlet
