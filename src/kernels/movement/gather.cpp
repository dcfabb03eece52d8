#include "kernels/movement/gather.h"

#include <algorithm>

#include "kernels/movement/strided_copy.h"
#include "kernels/simd/copy_run.h"

namespace onnxlet {
namespace {

constexpr std::byte kZeros[16] = {};

// The last axis that has picks. The axes after it make up a slice.
struct Row {
  Picks picks;
  size_t slice_bytes;
  size_t element_size;
  const std::byte* filler;
  // Picks in this range are consecutive, as in the middle of a padded row, and take one copy.
  size_t run_begin = 0;
  size_t run_end = 0;
  // The first so many picks take turns between two runs: a channel shuffle, or each one twice.
  size_t zipped = 0;
};

struct OuterAxis {
  size_t size;
  size_t source_step;
  const int32_t* picks;

  int32_t pick(size_t place) const { return picks ? picks[place] : static_cast<int32_t>(place); }
};

// Where all axes but the last lead for one row of the target; null if to the filler.
const std::byte* find_plane(std::span<const OuterAxis> axes, size_t row, const std::byte* source) {
#pragma GCC unroll 1
  for (size_t i = axes.size(); i-- > 1;) {
    row /= axes[i].size;
    const int32_t pick = axes[i - 1].pick(row % axes[i - 1].size);
    if (pick < 0) return nullptr;
    source += pick * axes[i - 1].source_step;
  }
  return source;
}

void find_run(Row& row) {
  const Picks picks = row.picks;
  size_t begin = picks.size() / 2;
  size_t end = begin + 1;
  if (picks[begin] == kPickFiller) return;
  while (begin > 0 && picks[begin] > 0 && picks[begin - 1] == picks[begin] - 1) --begin;
  while (end < picks.size() && picks[end] == picks[end - 1] + 1) ++end;
  if (end - begin < 4) return;
  row.run_begin = begin;
  row.run_end = end;
}

void find_zipped(Row& row) {
  const Picks picks = row.picks;
  if (row.slice_bytes != 4 || picks.size() < 8 || picks[0] < 0 || picks[1] < 0) return;
  size_t count = 2;
  while (count < picks.size() && picks[count] == picks[count - 2] + 1) ++count;
  row.zipped = count & ~size_t{7};
}

template <class Word>
ONNXLET_INLINE void pick_words(Picks picks, const std::byte* filler, const std::byte* source,
                               std::byte* target) {
#pragma GCC unroll 2
  for (const int32_t pick : picks) {
    copy_word<Word>(pick < 0 ? filler : source + pick * sizeof(Word), target);
    target += sizeof(Word);
  }
}

[[gnu::noinline]] void pick_slices(const Row& row, Picks picks, const std::byte* source,
                                   std::byte* target) {
  const size_t bytes = row.slice_bytes;
  if (bytes == row.element_size && bytes == 4) {
    pick_words<uint32_t>(picks, row.filler, source, target);
  } else if (bytes == 1) {
    pick_words<uint8_t>(picks, row.filler, source, target);
  } else {
    for (const int32_t pick : picks) {
      if (pick < 0) {
        fill_elements(row.element_size, row.filler, target, bytes / row.element_size);
      } else {
        copy_run(source + pick * bytes, target, bytes);
      }
      target += bytes;
    }
  }
}

[[gnu::noinline]] void copy_bytes(const std::byte* source, std::byte* target, size_t bytes) {
  copy_run(source, target, bytes);
}

ONNXLET_INLINE void gather_row(const Row& row, const std::byte* source, std::byte* target) {
  const size_t bytes = row.slice_bytes;
  if (row.run_end > 0 && bytes == 4 && row.element_size == 4) {  // padded rows are often short
    pick_words<uint32_t>(row.picks.first(row.run_begin), row.filler, source, target);
    copy_run(source + row.picks[row.run_begin] * bytes, target + row.run_begin * bytes,
             (row.run_end - row.run_begin) * bytes);
    pick_words<uint32_t>(row.picks.subspan(row.run_end), row.filler, source,
                         target + row.run_end * bytes);
    return;
  }
  if (row.zipped > 0) {
    const std::byte* evens = source + 4 * row.picks[0];
    const std::byte* odds = source + 4 * row.picks[1];
#pragma GCC unroll 1
    for (size_t i = 0; i < row.zipped; i += 8) {
      const simd::f32x4 a = simd::load(evens + 2 * i);
      const simd::f32x4 b = simd::load(odds + 2 * i);
      simd::store(target + 4 * i, __builtin_shufflevector(a, b, 0, 4, 1, 5));
      simd::store(target + 4 * i + 16, __builtin_shufflevector(a, b, 2, 6, 3, 7));
    }
    pick_slices(row, row.picks.subspan(row.zipped), source, target + 4 * row.zipped);
    return;
  }
  if (row.run_end > 0) {
    pick_slices(row, row.picks.first(row.run_begin), source, target);
    copy_bytes(source + row.picks[row.run_begin] * bytes, target + row.run_begin * bytes,
               (row.run_end - row.run_begin) * bytes);
  }
  pick_slices(row, row.picks.subspan(row.run_end), source, target + row.run_end * bytes);
}

[[gnu::noinline]] void gather_rows(std::span<const OuterAxis> axes, Row row, const void* source,
                                   void* target, Workspace& workspace) {
  find_run(row);
  find_zipped(row);
  size_t rows = 1;
#pragma GCC unroll 1
  for (const OuterAxis& axis : axes) rows *= axis.size;
  const size_t row_bytes = row.picks.size() * row.slice_bytes;
  const auto task = [&](size_t begin, size_t end, size_t /*thread*/) {
    const OuterAxis last = axes.empty() ? OuterAxis{1, 0, nullptr} : axes.back();
    const std::byte* previous = nullptr;
    const std::byte* plane = nullptr;
    std::byte* to = static_cast<std::byte*>(target) + begin * row_bytes;
    for (size_t place = last.size; begin < end; ++begin, ++place, to += row_bytes) {
      if (place == last.size) {
        place = begin % last.size;
        plane = find_plane(axes, begin, static_cast<const std::byte*>(source));
      }
      const int32_t pick = last.pick(place);
      const std::byte* from = plane && pick >= 0 ? plane + pick * last.source_step : nullptr;
      if (!from) {
        fill_elements(row.element_size, row.filler, to, row_bytes / row.element_size);
      } else if (from == previous) {
        copy_bytes(to - row_bytes, to, row_bytes);
      } else {
        gather_row(row, from, to);
      }
      previous = from;
    }
  };
  if (rows == 1) {
    task(0, 1, 0);
  } else {
    workspace.parallel_ranges(rows, kBytesPerCopyTask / row_bytes, task);
  }
}

// Resolves single indices four at a time, up to the first group with one out of range.
size_t resolve_vectors(bool is_wide, const int32_t* words, size_t count, int32_t dim,
                       int32_t* places) {
  using simd::i32x4;
  size_t i = 0;
#pragma GCC unroll 1
  for (; i + 4 <= count; i += 4, words += is_wide ? 8 : 4) {
    auto index = simd::load<i32x4>(words);
    i32x4 is_wrong{};
    if (is_wide) {
      const auto late = simd::load<i32x4>(words + 4);
      const i32x4 high = __builtin_shufflevector(index, late, 1, 3, 5, 7);
      index = __builtin_shufflevector(index, late, 0, 2, 4, 6);
      is_wrong = high != index >> 31;
    }
    index += dim & index >> 31;
    const auto halves = simd::as<simd::i64x2>(is_wrong | (index < 0) | (index >= dim));
    if ((halves[0] | halves[1]) != 0) break;
    simd::store(places + i, index);
  }
  return i;
}

}  // namespace

void spread_places(size_t stride, size_t first, size_t step, int32_t* places, size_t count) {
#pragma clang loop interleave(disable)
  for (size_t i = 0; i < count; ++i) {
    places[i] = static_cast<int32_t>(first + i * step + places[i] * stride);
  }
}

size_t flatten_indices(DType type, const void* indices, size_t count, const Shape& dims,
                       int32_t* places) {
  const size_t rank = dims.size();
  const size_t done =
      rank > 1 ? 0
               : resolve_vectors(type == DType::Int64, static_cast<const int32_t*>(indices), count,
                                 static_cast<int32_t>(dims[0]), places);
  for (size_t axis = 0; axis < rank; ++axis) {
    const int64_t dim = dims[axis];
#pragma GCC unroll 1
    for (size_t i = done, at = done + axis; i < count; ++i, at += rank) {
      int64_t index = type == DType::Int64 ? static_cast<const int64_t*>(indices)[at]
                                           : static_cast<const int32_t*>(indices)[at];
      index += dim & (index >> 63);
      if (static_cast<uint64_t>(index) >= static_cast<uint64_t>(dim)) return at;
      places[i] = static_cast<int32_t>((axis == 0 ? 0 : places[i] * dim) + index);
    }
  }
  return SIZE_MAX;
}

void gather_axes(size_t element_size, const Shape& source_shape, const Picks* picks,
                 const void* filler, const void* source, void* target, Workspace& workspace) {
  size_t rank = source_shape.size();
  while (rank > 0 && picks[rank - 1].empty()) --rank;
  const size_t slice_bytes = source_shape.count(rank) * element_size;
  if (rank == 0) {
    copy_rows(1, slice_bytes, source, 0, target, 0, workspace);
    return;
  }
  OuterAxis axes[kMaxRank];
  size_t outer_rank = 0;
#pragma GCC unroll 1
  for (size_t i = 0; i + 1 < rank; ++i) {
    const size_t step = source_shape.count(i + 1) * element_size;
    if (!picks[i].empty()) {
      axes[outer_rank++] = {picks[i].size(), step, picks[i].data()};
      continue;
    }
    auto size = static_cast<size_t>(source_shape[i]);
    if (i > 0 && picks[i - 1].empty()) size *= axes[--outer_rank].size;
    axes[outer_rank++] = {size, step, nullptr};
  }
  const std::byte* element = filler ? static_cast<const std::byte*>(filler) : kZeros;
  gather_rows({axes, outer_rank}, {picks[rank - 1], slice_bytes, element_size, element}, source,
              target, workspace);
}

void gather_slices(size_t outer, size_t length, size_t slice_bytes, Picks picks, const void* source,
                   void* target, Workspace& workspace) {
  if (outer == 0 || slice_bytes == 0 || picks.empty()) return;
  const OuterAxis axis{outer, length * slice_bytes, nullptr};
  if (picks.size() == 1) {
    copy_rows(outer, slice_bytes, static_cast<const std::byte*>(source) + picks[0] * slice_bytes,
              axis.source_step, target, slice_bytes, workspace);
    return;
  }
  gather_rows({&axis, 1}, {picks, slice_bytes, slice_bytes, nullptr}, source, target, workspace);
}

void scatter_slices(size_t slice_bytes, Picks places, const void* source, void* target) {
  if (slice_bytes == 0) return;
  const auto* from = static_cast<const std::byte*>(source);
#pragma GCC unroll 1
  for (const int32_t place : places) {
    copy_bytes(from, static_cast<std::byte*>(target) + place * slice_bytes, slice_bytes);
    from += slice_bytes;
  }
}

}  // namespace onnxlet
