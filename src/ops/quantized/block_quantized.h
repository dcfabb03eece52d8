// What onnxruntime's block-quantized operators share.
#pragma once

#include <bit>

#include "ops/op.h"

namespace onnxlet {

inline size_t checked_block_size(int64_t size) {
  require(size >= 16 && size <= kMaxElements && std::has_single_bit(static_cast<uint64_t>(size)),
          "block_size is {}, but must be a power of two from 16 up", size);
  return static_cast<size_t>(size);
}

inline size_t read_bits(NodeReader& node) {
  const int64_t bits = node.integer("bits", 4);
  require(bits == 2 || bits == 4 || bits == 8, "bits is {}, but must be 2, 4 or 8", bits);
  return static_cast<size_t>(bits);
}

// K or N.
inline size_t read_extent(NodeReader& node, const char* name) {
  const int64_t extent = node.integer(name);
  require(extent >= 0 && extent <= kMaxElements, "{} may not be {}", name, extent);
  return static_cast<size_t>(extent);
}

// The shape of input 0 times a matrix.
inline Shape product_shape(const Call& call, size_t depth, size_t columns) {
  Shape shape = call.shape(0);
  require(!shape.empty() && shape.back() == depth,
          "input 0 has shape {}, but its last dimension must be {}", shape, depth);
  shape.back() = static_cast<int64_t>(columns);
  return shape;
}

}  // namespace onnxlet
