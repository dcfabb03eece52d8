// What the gates of recurrent cells do, element by element. `y` may be any of the inputs.
#pragma once

#include <cstddef>

namespace onnxlet {

// y = a * b + c. Without `c`, just the product.
void gate(const float* a, const float* b, const float* c, float* y, size_t count);

// y = (1 - share) * a + share * b
void blend(const float* share, const float* a, const float* b, float* y, size_t count);

}  // namespace onnxlet
