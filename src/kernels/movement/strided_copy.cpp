#include "kernels/movement/strided_copy.h"

#include <algorithm>

#include "kernels/simd/copy_run.h"

namespace onnxlet {
namespace {

using simd::f32x4;
using Axis = StridedCopy::Axis;
using Tile = StridedCopy::Tile;

constexpr size_t kTileBytes = 32 * 1024;
constexpr size_t kLeastTileBytes = 128;
// A transposing tile reads one cache line at a time for each column, and so few stay in L1.
constexpr size_t kTransposedColumns = 32;

// A negative step wraps around, as it should.
ptrdiff_t times(size_t count, ptrdiff_t step) {
  return static_cast<ptrdiff_t>(count * static_cast<size_t>(step));
}

template <class Move>
ONNXLET_INLINE void for_each_element(Tile tile, const std::byte* source, std::byte* target,
                                     Move move) {
  for (size_t row = tile.rows.size; row > 0; --row) {
    const std::byte* from = source;
    std::byte* to = target;
#pragma GCC unroll 1
    for (size_t column = tile.columns.size; column > 0; --column) {
      move(from, to);
      from += tile.columns.source_step;
      to += tile.columns.target_step;
    }
    source += tile.rows.source_step;
    target += tile.rows.target_step;
  }
}

template <class Word>
[[gnu::noinline]] void copy_words(const Tile& tile, const std::byte* source, std::byte* target) {
  for_each_element(tile, source, target, copy_word<Word>);
}

[[gnu::noinline]] void copy_runs(const Tile& tile, const std::byte* source, std::byte* target) {
  for_each_element(tile, source, target, [bytes = tile.element_size](auto* from, auto* to) {
    copy_run(from, to, bytes);
  });
}

// Columns are adjacent on both sides.
void copy_long_rows(const Tile& tile, const std::byte* source, std::byte* target) {
  copy_runs({{}, tile.rows, tile.columns.size * tile.element_size}, source, target);
}

// Each row of the target repeats one element.
void fill_rows(const Tile& tile, const std::byte* source, std::byte* target) {
  for_each_element({{}, tile.rows}, source, target, [&](auto* from, auto* to) {
    fill_elements(tile.element_size, from, to, tile.columns.size);
  });
}

// Columns are 4-byte elements with one left out between them in the source.
void copy_every_other(const Tile& tile, const std::byte* source, std::byte* target) {
  const size_t bytes = tile.columns.size * 4;
  if (bytes < 16) return copy_words<uint32_t>(tile, source, target);
  for_each_element({{}, tile.rows}, source, target, [=](auto* from, auto* to) {
#pragma GCC unroll 1
    for (size_t i = 0; i < bytes; i += 16) {
      i = std::min(i, bytes - 16);
      const f32x4 early = simd::load(from + 2 * i);
      const f32x4 late = simd::load(from + 2 * i + 12);
      simd::store(to + i, __builtin_shufflevector(early, late, 0, 2, 5, 7));
    }
  });
}

// The loops from here on take 4-byte elements. Rows are adjacent in the source, and columns in the
// target. Vectors cover whole groups of four, and this copies what is left.
[[gnu::noinline]] void copy_rest(Tile tile, size_t first_row, size_t first_column,
                                 const std::byte* source, std::byte* target) {
  tile.rows.size -= first_row;
  tile.columns.size -= first_column;
  if (tile.columns.size == 0) return;
  copy_words<uint32_t>(tile, source + first_row * 4 + times(first_column, tile.columns.source_step),
                       target + times(first_row, tile.rows.target_step) + first_column * 4);
}

void transpose_words(const Tile& tile, const std::byte* source, std::byte* target) {
  const size_t rows = tile.rows.size & ~size_t{3};
  const size_t columns = tile.columns.size & ~size_t{3};
  const ptrdiff_t in = tile.columns.source_step;
  const ptrdiff_t out = tile.rows.target_step;
  const Tile blocks{{rows / 4, 16, times(4, out)}, {columns / 4, times(4, in), 16}};
  for_each_element(blocks, source, target, [=](auto* from, auto* to) {
    f32x4 a = simd::load(from);
    f32x4 b = simd::load(from + in);
    f32x4 c = simd::load(from + 2 * in);
    f32x4 d = simd::load(from + 3 * in);
    simd::transpose(a, b, c, d);
    simd::store(to, a);
    simd::store(to + out, b);
    simd::store(to + 2 * out, c);
    simd::store(to + 3 * out, d);
  });
  copy_rest(tile, rows, 0, source, target);
  copy_rest({{rows, 4, out}, tile.columns}, 0, columns, source, target);
}

// Two or three planes become dense pixels.
template <size_t kPlanes>
void interleave(const Tile& tile, const std::byte* source, std::byte* target) {
  const ptrdiff_t in = tile.columns.source_step;
  const size_t groups = tile.rows.size / 4;
  for_each_element({{}, {groups, 16, 16 * kPlanes}}, source, target, [=](auto* from, auto* to) {
    const f32x4 a = simd::load(from);
    const f32x4 b = simd::load(from + in);
    const f32x4 low = __builtin_shufflevector(a, b, 0, 4, 1, 5);
    const f32x4 high = __builtin_shufflevector(a, b, 2, 6, 3, 7);
    if constexpr (kPlanes == 2) {
      simd::store(to, low);
      simd::store(to + 16, high);
    } else {
      const f32x4 c = simd::load(from + 2 * in);
      const f32x4 b1_c1 = __builtin_shufflevector(b, c, 1, 1, 5, 5);
      simd::store(to, __builtin_shufflevector(low, c, 0, 1, 4, 2));
      simd::store(to + 16, __builtin_shufflevector(b1_c1, high, 0, 2, 4, 5));
      simd::store(to + 32, __builtin_shufflevector(high, c, 6, 2, 3, 7));
    }
  });
  if (tile.rows.size % 4 != 0) copy_rest(tile, groups * 4, 0, source, target);
}

// Dense pixels become two or three planes.
template <size_t kPlanes>
void deinterleave(const Tile& tile, const std::byte* source, std::byte* target) {
  const ptrdiff_t out = tile.rows.target_step;
  const size_t groups = tile.columns.size / 4;
  for_each_element({{}, {groups, 16 * kPlanes, 16}}, source, target, [=](auto* from, auto* to) {
    const f32x4 a = simd::load(from);
    const f32x4 b = simd::load(from + 16);
    if constexpr (kPlanes == 2) {
      simd::store(to, __builtin_shufflevector(a, b, 0, 2, 4, 6));
      simd::store(to + out, __builtin_shufflevector(a, b, 1, 3, 5, 7));
    } else {
      const f32x4 c = simd::load(from + 32);
      const f32x4 early = __builtin_shufflevector(a, b, 1, 2, 4, 5);  // of planes 1, 2, 1, 2
      const f32x4 late = __builtin_shufflevector(b, c, 2, 3, 5, 6);   // of planes 0, 1, 0, 1
      simd::store(to, __builtin_shufflevector(a, late, 0, 3, 4, 6));
      simd::store(to + out, __builtin_shufflevector(early, late, 0, 2, 5, 7));
      simd::store(to + 2 * out, __builtin_shufflevector(early, c, 1, 3, 4, 7));
    }
  });
  if (tile.columns.size % 4 != 0) copy_rest(tile, 0, groups * 4, source, target);
}

// Leaves one tile's worth in `axis`, and returns the axis that steps from tile to tile.
Axis split_into_tiles(Axis& axis, size_t most, size_t& last_size) {
  const size_t size = std::min(axis.size, most);
  const size_t count = (axis.size - 1) / size + 1;
  last_size = axis.size - (count - 1) * size;
  axis.size = size;
  return {count, times(size, axis.source_step), times(size, axis.target_step)};
}

}  // namespace

StridedCopy::StridedCopy(size_t element_size, const Shape& box, const Shape& source_strides,
                         const Shape& target_strides) {
  tile_.element_size = element_size;
#pragma GCC unroll 1
  for (size_t i = 0; i < box.size(); ++i) {
    if (box[i] == 0) return;
    add_axis({static_cast<size_t>(box[i]),
              times(element_size, static_cast<ptrdiff_t>(source_strides[i])),
              times(element_size, static_cast<ptrdiff_t>(target_strides[i]))});
  }
  plan();
}

StridedCopy StridedCopy::transpose(size_t element_size, const Shape& source, Ints order) {
  const Shape box = source.permuted(order);
  return {element_size, box, source.strides().permuted(order), box.strides()};
}

void StridedCopy::add_axis(Axis axis) {
  if (axis.size == 1) return;
  if (rank_ > 0 && axes_[rank_ - 1].source_step == times(axis.size, axis.source_step) &&
      axes_[rank_ - 1].target_step == times(axis.size, axis.target_step)) {
    axis.size *= axes_[--rank_].size;
  }
  axes_[rank_++] = axis;
}

// An axis that is not there has one element.
[[gnu::noinline]] Axis StridedCopy::take_axis(size_t index) {
  if (index >= rank_) return {};
  const Axis axis = axes_[index];
  std::copy(axes_ + index + 1, axes_ + rank_, axes_ + index);
  --rank_;
  return axis;
}

void StridedCopy::plan() {
  auto& [rows, columns, size] = tile_;
  const auto is_unit = [this](ptrdiff_t step) {
    return static_cast<size_t>(step) == tile_.element_size;
  };
  columns = take_axis(rank_ - 1);
  // A short run that is contiguous on both sides counts as one element.
  if (is_unit(columns.source_step) && is_unit(columns.target_step) &&
      columns.size * size <= kTileBytes) {
    size *= columns.size;
    columns = take_axis(rank_ - 1);
  }
  const bool writes_runs = is_unit(columns.target_step);
  const bool fills = writes_runs && columns.source_step == 0 && columns.size >= 8;
  size_t row_axis = rank_ - 1;
  for (size_t i = 0; i < rank_ && size < 64 && columns.source_step != 0; ++i) {
    if (is_unit(axes_[i].source_step)) row_axis = i;
  }
  // A tile of a few elements would not repay its call, so a longer axis is taken if there is one.
  for (size_t i = rank_; i-- > 0 && axes_[row_axis].size * columns.size * size < kLeastTileBytes;) {
    if (axes_[i].size > axes_[row_axis].size) row_axis = i;
  }
  rows = take_axis(row_axis);
  const bool transposes = is_unit(rows.source_step) && rows.size > 3;

  size_t most_columns = std::max<size_t>(kTileBytes / size, 1);
  loop_ = size == 1   ? copy_words<uint8_t>
          : size == 2 ? copy_words<uint16_t>
          : size == 4 ? copy_words<uint32_t>
          : size == 8 ? copy_words<uint64_t>
                      : copy_runs;
  const bool has_vectors = size == 4 && writes_runs && is_unit(rows.source_step);
  if (writes_runs && is_unit(columns.source_step)) {
    loop_ = copy_long_rows;
  } else if (fills) {
    loop_ = fill_rows;
  } else if (has_vectors && columns.size < 4 && rows.target_step == times(columns.size, 4)) {
    loop_ = columns.size == 2 ? interleave<2> : interleave<3>;
  } else if (has_vectors && rows.size < 4 && columns.source_step == times(rows.size, 4)) {
    loop_ = rows.size == 2 ? deinterleave<2> : deinterleave<3>;
    most_columns /= 4;
  } else if (columns.size < 4 && rows.size > columns.size && size < 16) {
    std::swap(rows, columns);  // the inner loop should be the long one
    most_columns /= 4;
  } else if (size == 4 && writes_runs && columns.source_step == 8) {
    loop_ = copy_every_other;
  } else if (transposes) {
    if (has_vectors) loop_ = transpose_words;
    most_columns = kTransposedColumns;
  }

  const Axis across = split_into_tiles(columns, most_columns, last_columns_);
  const size_t most_rows = (kTileBytes / (columns.size * size) + 4) & ~size_t{3};
  axes_[rank_++] = split_into_tiles(rows, most_rows, last_rows_);
  axes_[rank_++] = across;
  tile_count_ = 1;
#pragma GCC unroll 1
  for (size_t i = 0; i < rank_; ++i) tile_count_ *= axes_[i].size;
}

void StridedCopy::operator()(const void* source, void* target, Workspace& workspace) const {
  const auto* from = static_cast<const std::byte*>(source);
  auto* to = static_cast<std::byte*>(target);
  if (tile_count_ <= 1) {
    if (tile_count_ == 1) loop_(tile_, from, to);
    return;
  }
  const size_t tile_bytes = tile_.rows.size * tile_.columns.size * tile_.element_size;
  workspace.parallel_ranges(
      tile_count_, kBytesPerCopyTask / tile_bytes,
      [&](size_t begin, size_t end, size_t /*thread*/) { copy_tiles(begin, end, from, to); });
}

void StridedCopy::copy_tiles(size_t begin, size_t end, const std::byte* source,
                             std::byte* target) const {
  size_t left[kMaxRank + 2];  // steps to the end of each axis
#pragma GCC unroll 1
  for (size_t i = rank_, rest = begin; i-- > 0; rest /= axes_[i].size) {
    const size_t index = rest % axes_[i].size;
    left[i] = axes_[i].size - 1 - index;
    source += times(index, axes_[i].source_step);
    target += times(index, axes_[i].target_step);
  }
  Tile tile = tile_;
  while (true) {
    tile.rows.size = left[rank_ - 2] == 0 ? last_rows_ : tile_.rows.size;
    tile.columns.size = left[rank_ - 1] == 0 ? last_columns_ : tile_.columns.size;
    loop_(tile, source, target);
    if (++begin == end) return;
    size_t i = rank_ - 1;
    for (; left[i] == 0; --i) {
      left[i] = axes_[i].size - 1;
      source -= times(left[i], axes_[i].source_step);
      target -= times(left[i], axes_[i].target_step);
    }
    --left[i];
    source += axes_[i].source_step;
    target += axes_[i].target_step;
  }
}

void copy_rows(size_t rows, size_t bytes, const void* source, size_t source_pitch, void* target,
               size_t target_pitch, Workspace& workspace) {
  if (bytes == 0) return;
  const Axis axis{rows, static_cast<ptrdiff_t>(source_pitch), static_cast<ptrdiff_t>(target_pitch)};
  if (rows * bytes <= kBytesPerCopyTask) {
    copy_runs({{}, axis, bytes}, static_cast<const std::byte*>(source),
              static_cast<std::byte*>(target));
    return;
  }
  const Shape box{static_cast<int64_t>(rows), static_cast<int64_t>(bytes)};
  StridedCopy(1, box, {axis.source_step, 1}, {axis.target_step, 1})(source, target, workspace);
}

[[gnu::noinline]] void fill_elements(size_t element_size, const void* element, void* target,
                                     size_t count) {
  const auto* from = static_cast<const std::byte*>(element);
  auto* to = static_cast<std::byte*>(target);
  const size_t bytes = count * element_size;
  if (bytes < 16 || element_size > 8 || !std::has_single_bit(element_size)) {
    copy_runs({{}, {count, 0, static_cast<ptrdiff_t>(element_size)}, element_size}, from, to);
    return;
  }
  const uint64_t word = element_size == 1   ? simd::load<uint8_t>(from) * 0x0101010101010101ULL
                        : element_size == 2 ? simd::load<uint16_t>(from) * 0x0001000100010001ULL
                        : element_size == 4 ? simd::load<uint32_t>(from) * 0x0000000100000001ULL
                                            : simd::load<uint64_t>(from);
  const simd::i64x2 pattern{static_cast<int64_t>(word), static_cast<int64_t>(word)};
#pragma GCC unroll 2
  for (size_t i = 0; i < bytes - 16; i += 16) simd::store(to + i, pattern);
  simd::store(to + bytes - 16, pattern);
}

}  // namespace onnxlet
