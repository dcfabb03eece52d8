// Putting numbers of any type in order.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/dtype.h"

namespace onnxlet {

// Keys that order as the elements do, which lie `stride` apart from element `first`. The two zeros
// are equal, and so are all NaNs, which come after infinity.
void order_keys(DType type, const void* elements, size_t first, size_t stride, size_t count,
                uint64_t* keys);

// The places of the k largest or smallest keys, best first. Of equal keys the earlier wins.
// k is from 1 to `count`.
void best_places(const uint64_t* keys, size_t count, bool largest, size_t k, uint32_t* places);

}  // namespace onnxlet
