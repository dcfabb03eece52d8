// The types of interpolated values.
#pragma once

#include "core/tensor.h"

namespace onnxlet {

// The type to interpolate in: float32, unless it cannot hold every value of this one.
DType interpolation_type(DType type);

// Interpolated values as another type. Integers are rounded, ties to even, and saturate.
void store_interpolated(Tensor& values, Tensor& target);

}  // namespace onnxlet
