// What a model may ask for. Past one of these, the error's code is LIMIT.
#pragma once

#include <cstddef>
#include <cstdint>

namespace onnxlet {

inline constexpr size_t kMaxRank = 16;

// Bounds the product of a tensor's non-zero dimensions, so every index and stride fits 32 bits.
inline constexpr int64_t kMaxElements = INT32_MAX;

// Subgraphs within subgraphs, and functions that call functions.
inline constexpr size_t kMaxNesting = 64;

// Counted after functions are expanded.
inline constexpr size_t kMaxNodes = 1'000'000;

}  // namespace onnxlet
