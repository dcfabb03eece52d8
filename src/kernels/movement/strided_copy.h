// The one engine behind Transpose, Slice, Expand, Tile, Concat and their kin.
#pragma once

#include <cstddef>

#include "core/shape.h"
#include "core/workspace.h"

namespace onnxlet {

// Copies a box of elements between two strided layouts. Making one merges axes and picks a loop.
class StridedCopy {
 public:
  // Steps count bytes.
  struct Axis {
    size_t size = 1;
    ptrdiff_t source_step = 0;
    ptrdiff_t target_step = 0;
  };
  // What one call of a loop copies.
  struct Tile {
    Axis rows;
    Axis columns;
    size_t element_size = 0;
  };

  StridedCopy() = default;
  // Strides count elements. Those of the source may be zero or negative. The copy is quickest
  // when the axes are in the target's order.
  StridedCopy(size_t element_size, const Shape& box, const Shape& source_strides,
              const Shape& target_strides);

  // Axis i of the dense target is axis order[i] of the dense source.
  static StridedCopy transpose(size_t element_size, const Shape& source, Ints order);

  // Both point at the box's first element.
  void operator()(const void* source, void* target, Workspace& workspace) const;

 private:
  using Loop = void (*)(const Tile& tile, const std::byte* source, std::byte* target);

  void add_axis(Axis axis);
  Axis take_axis(size_t index);
  void plan();
  void copy_tiles(size_t begin, size_t end, const std::byte* source, std::byte* target) const;

  // These step from tile to tile. The last two run over the rows and the columns of a plane.
  Axis axes_[kMaxRank + 2];
  size_t rank_ = 0;
  size_t tile_count_ = 0;
  Tile tile_;
  size_t last_rows_ = 0;  // of the tiles at a plane's edges
  size_t last_columns_ = 0;
  Loop loop_ = nullptr;
};

// Copies rows of `bytes` each, which start a pitch apart. It needs no plan.
void copy_rows(size_t rows, size_t bytes, const void* source, size_t source_pitch, void* target,
               size_t target_pitch, Workspace& workspace);

// Sets `count` elements to the one at `element`.
void fill_elements(size_t element_size, const void* element, void* target, size_t count);

}  // namespace onnxlet
