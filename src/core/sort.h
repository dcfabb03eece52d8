// The one sort. Each instance of std::sort would add kilobytes to the binary.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/function_ref.h"

namespace onnxlet {

// Whether item a belongs before item b.
using Precedes = FunctionRef<bool(uint32_t a, uint32_t b)>;

// The numbers from 0 up to `count`, in order. Items that tie keep their order. It stays in bounds
// and takes n log n steps whatever the comparison says.
std::vector<uint32_t> sorted_order(size_t count, Precedes precedes);

}  // namespace onnxlet
