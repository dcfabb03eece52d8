// A box of places, and the strides at which several tensors lie in it. shaders/box.wgsl walks it.
#pragma once

#include <vector>

#include "gpu/dispatch.h"

namespace onnxlet::gpu {

class Box {
 public:
  static constexpr size_t kMostTensors = 8;

  // Drops the axes of length 1, and merges neighbours that every tensor steps through evenly.
  Box(const Shape& sizes, std::span<const Shape> strides);

  size_t count() const { return sizes_.count(); }
  size_t rank() const { return sizes_.size(); }
  // Axes count from the innermost, of which there is always one.
  int64_t size(size_t axis) const { return sizes_[axis]; }
  int64_t stride(size_t tensor, size_t axis) const { return strides_[tensor][axis]; }

  // Whether four places in a row, from a multiple of four, are one aligned vector of this tensor.
  bool has_vectors(size_t tensor, int64_t first = 0) const;

  void set_in(Dispatch& dispatch) const;

 private:
  Shape sizes_;
  std::vector<Shape> strides_;
};

}  // namespace onnxlet::gpu
