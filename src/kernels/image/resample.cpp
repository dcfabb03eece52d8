// Input rows are filtered along their columns into a ring, once each, and each output row is a
// blend of those in the ring.
#include "kernels/image/resample.h"

#include <algorithm>
#include <utility>

#include "kernels/simd/copy_run.h"

namespace onnxlet {
namespace {

using simd::f32x4;
using simd::i32x4;

ONNXLET_INLINE f32x4 add_tap(f32x4 sum, f32x4 x, f32x4 weight) {
  return simd::madd(simd::as<f32x4>(simd::as<i32x4>(x) & (weight != 0)), weight, sum);
}

ONNXLET_INLINE void store_up_to(float* target, f32x4 vector, size_t count) {
  if (count >= 4) {
    simd::store(target, vector);
  } else {
    simd::store_partial(target, vector, count);
  }
}

// Sets `length` floats to the blend of some taps of one output, or adds that to them.
template <size_t kTaps, bool kAdds, class Locate>
ONNXLET_INLINE void blend(const AxisFilter& filter, size_t entry, Locate locate, float* target,
                          size_t length) {
  const float* sources[kTaps];
  f32x4 weights[kTaps];
  for (size_t tap = 0; tap < kTaps; ++tap, entry += filter.outputs) {
    sources[tap] = locate(filter.places[entry]);
    weights[tap] = simd::splat(filter.weights[entry]);
  }
  const auto at = [&](size_t i) {
    f32x4 sum{};
    for (size_t tap = 0; tap < kTaps; ++tap) {
      sum = add_tap(sum, simd::load(sources[tap] + i), weights[tap]);
    }
    return sum;
  };
  size_t i = 0;
#pragma GCC unroll 2
  for (; i + 4 <= length; i += 4) {
    simd::store(target + i, kAdds ? at(i) + simd::load(target + i) : at(i));
  }
  if (i == length) return;
  if constexpr (!kAdds) return simd::store_partial(target + i, at(i), length - i);
  const f32x4 last = at(i);
#pragma GCC unroll 1
  for (size_t lane = 0; i < length; ++i, ++lane) target[i] += last[lane];
}

// Makes the outputs from `begin` to `end` out of runs of `length` floats. The run at a place
// starts at source + (place & mask) * pitch.
[[gnu::noinline]] void blend_runs(const AxisFilter& given, size_t begin, size_t end,
                                  const float* source, size_t mask, size_t pitch, float* target,
                                  size_t length) {
  const AxisFilter filter = given;
  const auto locate = [=](size_t place) { return source + (place & mask) * pitch; };
  for (size_t output = begin; output < end; ++output, target += length) {
    if (filter.taps == 2) {
      blend<2, false>(filter, output, locate, target, length);
      continue;
    }
    blend<4, false>(filter, output, locate, target, length);
#pragma GCC unroll 1
    for (size_t tap = 4; tap < filter.taps; tap += 2) {
      blend<2, true>(filter, tap * filter.outputs + output, locate, target, length);
    }
  }
}

// Filters a row of single floats, four outputs at a time.
[[gnu::noinline]] void blend_floats(const AxisFilter& given, const float* source, float* target) {
  const AxisFilter filter = given;
  const size_t entries = filter.taps * filter.outputs;
  for (size_t output = 0; output < filter.outputs; output += 4) {
    output = std::min(output, filter.outputs - 4);
    f32x4 sum{};
#pragma GCC unroll 2
    for (size_t entry = output; entry < entries; entry += filter.outputs) {
      const int32_t* places = filter.places + entry;
      const f32x4 x{source[places[0]], source[places[1]], source[places[2]], source[places[3]]};
      sum = add_tap(sum, x, simd::load(filter.weights + entry));
    }
    simd::store(target + output, sum);
  }
}

void filter_row(const AxisFilter& columns, size_t inner, const float* source, float* target) {
  if (inner == 1 && columns.outputs >= 4) {
    blend_floats(columns, source, target);
  } else {
    blend_runs(columns, 0, columns.outputs, source, SIZE_MAX, inner, target, inner);
  }
}

struct Neighbours {
  i32x4 places[2];
  f32x4 weights[2];
};

[[gnu::noinline]] Neighbours neighbours(GridAxis axis, f32x4 coordinates) {
  const f32x4 last = simd::splat(static_cast<float>(axis.length - 1));
  // In this order of operands a NaN becomes the low end.
  const f32x4 x =
      simd::at_most(simd::at_least(simd::splat(axis.low), coordinates * axis.half_span + last / 2),
                    simd::splat(axis.high));
  f32x4 place = simd::nearest(x);
  place += simd::to_float(place > x);
  Neighbours result;
  for (size_t i = 0; i < 2; ++i, place += 1) {
    const i32x4 is_inside = (place >= 0) & (place <= last);
    result.places[i] = __builtin_convertvector(place, i32x4) & is_inside;
    result.weights[i] = simd::select(is_inside, 1 - simd::abs(x - place), f32x4{});
  }
  return result;
}

}  // namespace

void bilinear_taps(GridAxis rows, GridAxis columns, const float* grid, size_t count,
                   int32_t* places, float* weights) {
  for (size_t i = 0; i < count; i += 4) {
    i = std::min(i, count - 4);
    const f32x4 early = simd::load(grid + 2 * i);
    const f32x4 late = simd::load(grid + 2 * i + 4);
    const Neighbours x = neighbours(columns, __builtin_shufflevector(early, late, 0, 2, 4, 6));
    const Neighbours y = neighbours(rows, __builtin_shufflevector(early, late, 1, 3, 5, 7));
    for (size_t tap = 0; tap < 4; ++tap) {
      simd::store(places + tap * count + i, y.places[tap / 2] * columns.length + x.places[tap % 2]);
      simd::store(weights + tap * count + i, y.weights[tap / 2] * x.weights[tap % 2]);
    }
  }
}

void resample(size_t outer, const AxisFilter& rows, const AxisFilter& columns, size_t inner,
              const float* source, float* target, Workspace& workspace) {
  const size_t source_pitch = columns.inputs * inner;
  const size_t pitch = columns.outputs * inner;
  const bool has_ring = rows.taps > 0 && columns.taps > 0;
  const size_t slots = has_ring ? std::bit_ceil(std::min(rows.taps, rows.inputs)) : 0;
  const Buffer rings = workspace.borrow(uint64_t{slots} * (pitch + 1) * 4 * workspace.threads());
  const auto task = [&](size_t begin, size_t end, size_t thread) {
    uint32_t* held = rings.data<uint32_t>() + thread * slots * (pitch + 1);
    auto* ring = reinterpret_cast<float*>(held + slots);
    std::memset(held, 0xFF, slots * 4);
#pragma GCC unroll 1
    for (float* to = target + begin * pitch; begin < end; ++begin, to += pitch) {
      if (rows.taps == 0) {
        filter_row(columns, inner, source + begin * source_pitch, to);
        continue;
      }
      const size_t row = begin % rows.outputs;
      const size_t first = begin / rows.outputs * rows.inputs;
      if (!has_ring) {
        blend_runs(rows, row, row + 1, source + first * pitch, SIZE_MAX, pitch, to, pitch);
        continue;
      }
#pragma GCC unroll 1
      for (size_t tap = 0; tap < rows.taps; ++tap) {
        const size_t place = rows.places[tap * rows.outputs + row];
        const size_t slot = place & (slots - 1);
        if (std::exchange(held[slot], first + place) == first + place) continue;
        filter_row(columns, inner, source + (first + place) * source_pitch, ring + slot * pitch);
      }
      blend_runs(rows, row, row + 1, ring, slots - 1, pitch, to, pitch);
    }
  };
  // Each task fills its ring anew, so it takes enough rows to repay that.
  const size_t grain = std::max(kBytesPerCopyTask / 4 / pitch, 8 * slots);
  const size_t count = outer * rows.outputs;
  workspace.parallel_ranges(count, workspace.threads() > 1 ? grain : count, task);
}

void round_within(float low, float high, float* values, size_t count) {
#pragma GCC unroll 1
  for (size_t i = 0; i < count; i += 4) {
    const f32x4 rounded = simd::nearest(simd::load(values + i));
    store_up_to(values + i,
                simd::at_most(simd::at_least(rounded, simd::splat(low)), simd::splat(high)),
                count - i);
  }
}

}  // namespace onnxlet
