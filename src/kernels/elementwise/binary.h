// Elementwise loops over two or three dense arrays. The result may take the place of an operand of
// its size, and operands are over-read by up to a vector.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/dtype.h"
#include "core/functions.h"

namespace onnxlet {

using BinaryLoop = void (*)(const void* a, const void* b, void* y, size_t count);

// Null unless the pair is common enough to have a loop. Comparisons write bools, and the bitwise
// loops count bytes, whatever the type.
BinaryLoop binary_loop(BinaryKind kind, DType type);

// y = a * b + c, rounded twice as Mul and Add would.
void multiply_add(const float* a, const float* b, const float* c, float* y, size_t count);

// y = condition ? a : b, for elements of 1, 2, 4, 8 or 16 bytes.
void choose(size_t element_size, const void* condition, const void* a, const void* b, void* y,
            size_t count);

}  // namespace onnxlet
