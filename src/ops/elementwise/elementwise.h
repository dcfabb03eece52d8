// Elementwise arithmetic on whole tensors of any number type, for the operators that are just that
// and for those that are made of it. A result may take the place of an operand of its size.
#pragma once

#include "kernels/elementwise/binary.h"
#include "kernels/elementwise/broadcast.h"
#include "kernels/elementwise/unary.h"
#include "ops/call.h"

namespace onnxlet {

// The type in which elements are computed: float32, float64, int64 or uint64.
DType working_type(DType type);

// A scalar from the pool.
Tensor filled_scalar(const RunCall& call, DType type, double value);

// y = function(x)
void map(const RunCall& call, const UnaryFunction& function, const Tensor& x, Tensor& y);
// The same into a temporary of x's type.
Tensor mapped(const RunCall& call, const UnaryFunction& function, const Tensor& x);

// y = kind(a, b), where both broadcast to y's shape and b is converted to go with a. Throws if an
// integer is divided by zero.
void combine(const RunCall& call, BinaryKind kind, const Tensor& a, const Tensor& b, Tensor& y);
// The same with the broadcaster at hand.
void combine(const RunCall& call, BinaryKind kind, const Broadcaster& broadcaster, const Tensor& a,
             const Tensor& b, Tensor& y);
// The same into a temporary of a's type.
Tensor combined(const RunCall& call, BinaryKind kind, const Tensor& a, const Tensor& b);

// y = x * factor + offset
void scale_and_shift(const RunCall& call, const Tensor& x, const Tensor& factor,
                     const Tensor& offset, Tensor& y);

}  // namespace onnxlet
