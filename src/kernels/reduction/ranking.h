// Putting numbers of any type in order. The two zeros are equal, and so are all NaNs, which come
// after infinity.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/dtype.h"

namespace onnxlet {

// Keys that order as the elements do.
void order_keys(DType type, const void* elements, size_t count, uint64_t* keys);

// Finds the k largest or smallest of `count` elements that lie `stride` apart from element `first`.
// Of equal ones the earlier wins. k is from 1 to `count`. `scratch` is a Buffer's memory for
// 2 * count words; the low halves of its first k get the places, best first.
void rank_places(DType type, const void* elements, size_t first, size_t stride, size_t count,
                 bool largest, size_t k, uint64_t* scratch);

}  // namespace onnxlet
