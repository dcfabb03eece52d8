#include "ops/image/interpolated.h"

#include <algorithm>
#include <cmath>

#include "kernels/elementwise/convert.h"
#include "kernels/image/resample.h"

namespace onnxlet {

DType interpolation_type(DType type) {
  return type == DType::Float32 || size_of(type) < 4 ? DType::Float32 : DType::Float64;
}

void store_interpolated(Tensor& values, Tensor& target) {
  const DType type = target.type();
  if (is_in(type, kIntegers)) {
    const bool is_signed = is_in(type, kSigned);
    const double end = std::ldexp(1, static_cast<int>(bits_of(type)) - (is_signed ? 1 : 0));
    const double low = is_signed ? -end : 0;
    // Just under the end: conversion cuts that down to the largest value.
    const double high = end * (1 - 0x1p-53);
    if (values.type() == DType::Float32) {
      round_within(static_cast<float>(low), static_cast<float>(end - 1), values.data<float>(),
                   values.size());
    } else {
      for (double& x : values.elements<double>()) x = std::clamp(std::nearbyint(x), low, high);
    }
  }
  convert(values.type(), values.raw(), type, target.raw(), target.size());
}

}  // namespace onnxlet
