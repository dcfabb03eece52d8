#include "ops/attention/rotation_description.h"

#include "core/error.h"

namespace onnxlet {

size_t RotarySections::stream_of(size_t pair) const {
  const auto index = static_cast<int64_t>(pair);
  if (are_interleaved) return index / 3 < sizes[pair % 3] ? pair % 3 : 0;
  return index < sizes[0] ? 0 : index < sizes[0] + sizes[1] ? 1 : 2;
}

void Rotation::reshape(ReshapeCall& call, size_t table_rank, int64_t rotated, size_t depth) {
  call.require_type(cos_input, kFloats);
  call.require_type(cos_input + 1, kFloats);
  call.require_rank(cos_input, table_rank);
  const Shape& table = call.shape(cos_input);
  call.require_shape(cos_input + 1, table);
  require(rotated >= 0 && rotated % 2 == 0 && rotated <= static_cast<int64_t>(depth) &&
              rotated / 2 <= table.back(),
          "cannot rotate {} of a head's {} elements with caches of shape {}", rotated, depth,
          table);
  pairs = rotated / 2;
  rows = table.count(0, table.size() - 1);
  const Shape& sizes = sections.sizes;
  require(sizes.empty() || sizes[0] + sizes[1] + sizes[2] == rotated / 2,
          "mrope_section is {}, but there are {} pairs", sizes, pairs);
}

int64_t Rotation::row_of(const int64_t* ids, size_t batch, size_t token, int64_t first) const {
  const auto count = static_cast<int64_t>(rows);
  const int64_t index = batch * id_strides[0] + token * id_strides[1];
  const int64_t row = checked_add(ids ? ids[index] : index + first, counts_up ? token : 0);
  require(row >= (wraps ? -count : 0) && row < count, kBadPosition, row, rows);
  return row < 0 ? row + count : row;
}

}  // namespace onnxlet
