// Counting in whole steps.
#pragma once

#include <cstddef>

namespace onnxlet {

constexpr size_t divide_up(size_t count, size_t step) { return (count + step - 1) / step; }
constexpr size_t round_up(size_t count, size_t step) { return divide_up(count, step) * step; }

}  // namespace onnxlet
