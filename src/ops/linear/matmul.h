// MatMul for the operators that are made of it.
#pragma once

#include "ops/call.h"

namespace onnxlet {

// The product in a temporary. Both have one number type, which is not a half, and no size of 0.
Tensor matmul(const RunCall& call, const Tensor& a, const Tensor& b, bool transposes_b);

}  // namespace onnxlet
