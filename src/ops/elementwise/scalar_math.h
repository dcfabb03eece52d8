// The meaning of each elementwise function, on the widest types. Whatever has no loop of its own
// among the kernels is converted and comes here.
#pragma once

#include <cstdint>

#include "kernels/elementwise/binary.h"
#include "kernels/elementwise/unary.h"

namespace onnxlet {

// Operands and results are the bits of a `type`, which is float64, int64 or uint64. Integers wrap,
// and tests and comparisons give 0 or 1.
int64_t evaluate(const UnaryFunction& function, DType type, int64_t x);
int64_t evaluate(BinaryKind kind, DType type, int64_t a, int64_t b);

// The other functions of one number take float64 alone.
bool takes_integers(UnaryFunction::Kind kind);

// Whether integer operands have no result. `evaluate` gives 0 for them.
bool divides_by_zero(BinaryKind kind, DType type, int64_t b);
inline constexpr const char* kDivisionByZero = "an integer is divided by zero";

}  // namespace onnxlet
