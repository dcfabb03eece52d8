// Copies that follow tables of indices: Gather, Scatter, Pad, nearest Resize and their kin.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/dtype.h"
#include "core/shape.h"
#include "core/workspace.h"

namespace onnxlet {

// For each place along an axis of the target, the place along the source's that it comes from.
using Picks = std::span<const int32_t>;

// As a pick: the filler takes the element's place.
inline constexpr int32_t kPickFiller = -1;

// Turns `count` tuples of int32 or int64 indices, which may count from the end, into row-major
// places in `dims`. Returns the position of an index that is out of range, or SIZE_MAX.
size_t flatten_indices(DType type, const void* indices, size_t count, const Shape& dims,
                       int32_t* places);

// Place i becomes first + i * step + place * stride.
void spread_places(size_t stride, size_t first, size_t step, int32_t* places, size_t count);

// Has picks for each axis of the source; an axis with none stays as it is. The target is not
// empty. A null filler is all zeros.
void gather_axes(size_t element_size, const Shape& source_shape, const Picks* picks,
                 const void* filler, const void* source, void* target, Workspace& workspace);

// The same along the middle axis of [outer, length, inner], where the target may be empty.
void gather_slices(size_t outer, size_t length, size_t slice_bytes, Picks picks, const void* source,
                   void* target, Workspace& workspace);

// Slice i of the source goes to slice places[i] of the target, in order.
void scatter_slices(size_t slice_bytes, Picks places, const void* source, void* target);

}  // namespace onnxlet
