// The ways to reduce many numbers to one.
#pragma once

#include <cstdint>

namespace onnxlet {

// Min and Max give NaN if any element is.
enum class Reduction : uint8_t { Sum, SumAbs, SumSquare, Min, Max, Product };

}  // namespace onnxlet
