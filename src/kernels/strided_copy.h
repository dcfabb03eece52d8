// The one engine behind Transpose, Slice, Expand, Tile, Concat and their kin.
#pragma once

#include <cstddef>

#include "core/shape.h"
#include "core/workspace.h"

namespace onnxlet {

// Copies a box of elements between two strided layouts. Making one merges axes and picks a loop.
class StridedCopy {
 public:
  StridedCopy() = default;
  // Strides count elements. Those of the source may be zero or negative.
  StridedCopy(size_t element_size, const Shape& box, const Shape& source_strides,
              const Shape& target_strides);

  // Axis i of the dense target is axis order[i] of the dense source.
  static StridedCopy transpose(size_t element_size, const Shape& source, Ints order);

  // Both point at the box's first element.
  void operator()(const void* source, void* target, Workspace& workspace) const;

 private:
  size_t element_size_ = 0;
  Shape box_;
  Shape source_strides_;
  Shape target_strides_;
};

}  // namespace onnxlet
