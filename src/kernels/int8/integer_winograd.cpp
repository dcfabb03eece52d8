// The usual matrices are scaled to whole numbers. Transformed inputs are then at most 100 * 255 and
// weights 49 * 255, which fit 16 bits, and the result is 576 = 9 * 64 times the sum, modulo 2^32.
// 9 has an inverse there, so a sum comes out exact if it fits the 26 bits that 64 leaves.
#include "kernels/int8/integer_winograd.h"

#include "kernels/int8/integer_microkernel.h"
#include "kernels/simd/integer_simd.h"

namespace onnxlet {
namespace {

using namespace simd;

constexpr size_t kWidth = IntegerWeights::kWidth;
constexpr size_t kTile = 4;
constexpr size_t kSpan = 6;
constexpr size_t kPoints = kSpan * kSpan;

constexpr uint32_t kNinth = 0x38E38E39;
static_assert(kNinth * 9 == 1);

// Transformed inputs that stay in the second-level cache, and tiles that make up for transforming
// the weights once more.
constexpr size_t kCachedBytes = 256 * 1024;
constexpr size_t kLeastBatch = 32;

// Each of these maps a line of vectors: put(j, value) takes the j-th result.
template <class Get, class Put>
ONNXLET_INLINE void spread_input(Get get, Put put) {
  const i16x8 d[] = {get(0), get(1), get(2), get(3), get(4), get(5)};
  const i16x8 even = d[4] - d[2];
  const i16x8 odd = d[3] - d[1];
  const i16x8 wide_even = d[4] - (d[2] << 2);
  const i16x8 wide_odd = d[3] - (d[1] << 2);
  put(0, ((d[0] - d[2]) << 2) + even);
  put(1, wide_even + wide_odd);
  put(2, wide_even - wide_odd);
  put(3, even + (odd << 1));
  put(4, even - (odd << 1));
  put(5, d[5] - d[3] - (odd << 2));
}

template <class Get, class Put>
ONNXLET_INLINE void spread_weights(Get get, Put put, i16x8 six) {
  const i16x8 g[] = {get(0), get(1), get(2)};
  const i16x8 even = g[0] + g[2];
  const i16x8 wide_even = g[0] + (g[2] << 2);
  put(0, g[0] * six);
  put(1, even + g[1]);
  put(2, even - g[1]);
  put(3, wide_even + (g[1] << 1));
  put(4, wide_even - (g[1] << 1));
  put(5, g[2] * six);
}

// This has the factors of 4 that the weights have no room for.
template <class Get, class Put>
ONNXLET_INLINE void gather_sums(Get get, Put put) {
  const u32x4 m[] = {get(0), get(1), get(2), get(3), get(4), get(5)};
  const u32x4 near_sum = m[1] + m[2];
  const u32x4 near_difference = m[1] - m[2];
  const u32x4 far_sum = m[3] + m[4];
  const u32x4 far_difference = (m[3] - m[4]) << 1;
  put(0, m[0] + far_sum - (near_sum << 2));
  put(1, far_difference - (near_difference << 2));
  put(2, (far_sum - near_sum) << 2);
  put(3, (far_difference - near_difference + m[5]) << 2);
}

// One tile, all channels.
[[gnu::noinline]] void transform_input(const std::byte* source, size_t row_pitch,
                                       size_t column_pitch, std::byte* target, size_t point_pitch) {
  ROLLED for (size_t at = 0; at < column_pitch; at += sizeof(i16x8)) {
    i16x8 half[kSpan][kSpan];
    ROLLED for (size_t j = 0; j < kSpan; ++j) {
      const std::byte* line = source + at + j * column_pitch;
      spread_input([&](size_t i) { return load<i16x8>(line + i * row_pitch); },
                   [&](size_t i, i16x8 value) { half[i][j] = value; });
    }
    ROLLED for (size_t i = 0; i < kSpan; ++i) {
      std::byte* line = target + at + i * kSpan * point_pitch;
      spread_input([&](size_t j) { return half[i][j]; },
                   [&](size_t j, i16x8 value) { store(line + j * point_pitch, value); });
    }
  }
}

[[gnu::noinline]] void transform_weights(const IntegerWeights& weights, size_t panel,
                                         std::byte* target, size_t point_pitch) {
  const IntegerWeights::Head& head = weights.head(panel);
  const auto* source = reinterpret_cast<const std::byte*>(&head + 1);
  const size_t row_pitch = weights.run_length * kWidth;
  const size_t tap_size = weights.channels * kWidth;
  const i16x8 six = held_lanes(i16x8{} + 6);
  ROLLED for (size_t at = 0; at < tap_size; at += 8) {
    const auto zero = load<i16x8>(head.zeros + at % 16);
    i16x8 half[kSpan][3];
    UNROLLED for (size_t j = 0; j < 3; ++j) {
      const std::byte* line = source + at + j * tap_size;
      spread_weights([&](size_t i) { return load_shorts(line + i * row_pitch) - zero; },
                     [&](size_t i, i16x8 value) { half[i][j] = value; }, six);
    }
    std::byte* point = target + 2 * at;
    const auto put = [&](size_t, i16x8 value) {
      store(point, value);
      point += point_pitch;
    };
    UNROLLED for (size_t i = 0; i < kSpan; ++i)
        spread_weights([&](size_t j) { return half[i][j]; }, put, six);
  }
}

// From one tile's row of a strip's sums to [4][4][8].
[[gnu::noinline]] void transform_sums(const uint32_t* sums, uint32_t* target) {
  u32x4 half[kTile][kSpan][2];
  ROLLED for (size_t j = 0; j < 2 * kSpan; ++j) {
    const uint32_t* line = sums + j / 2 * kTileSums + j % 2 * 4;
    gather_sums([&](size_t i) { return load<u32x4>(line + i * kSpan * kTileSums); },
                [&](size_t i, u32x4 value) { half[i][j / 2][j % 2] = value; });
  }
  const u32x4 ninth = held_lanes(u32x4{} + kNinth);
  ROLLED for (size_t i = 0; i < 2 * kTile; ++i) {
    uint32_t* line = target + i / 2 * kTileSums + i % 2 * 4;
    gather_sums(
        [&](size_t j) { return half[i / 2][j][i % 2]; },
        [&](size_t j, u32x4 value) { store(line + j * kWidth, as<i32x4>(value * ninth) >> 6); });
  }
}

// The tiles of all images, row by row.
struct Tiling {
  struct Place {
    size_t image;
    size_t top;
    size_t left;
  };

  explicit Tiling(const Window& window)
      : height(window.axes[0].output),
        width(window.axes[1].output),
        down((height + kTile - 1) / kTile),
        across((width + kTile - 1) / kTile) {}

  Place operator[](size_t tile) const {
    return {tile / across / down, tile / across % down * kTile, tile % across * kTile};
  }

  size_t height;
  size_t width;
  size_t down;
  size_t across;
};

// Some tiles, whose transformed inputs are at hand.
struct Batch {
  const Tiling& tiling;
  size_t first;
  size_t count;
  const std::byte* inputs;
  const IntegerEpilogue& epilogue;
};

[[gnu::noinline]] void finish_tile(const Batch& batch, size_t tile, const uint32_t* sums,
                                   size_t column, size_t columns) {
  const Tiling& tiling = batch.tiling;
  alignas(16) uint32_t outputs[kTile * kTileSums];
  transform_sums(sums, outputs);
  const auto [image, top, left] = tiling[batch.first + tile];
  ROLLED for (size_t i = 0; i < kTile && top + i < tiling.height; ++i) {
    const size_t pixel = (image * tiling.height + top + i) * tiling.width + left;
    finish_sums(batch.epilogue, outputs + i * kTileSums, pixel,
                std::min(kTile, tiling.width - left), column, columns);
  }
}

[[gnu::noinline]] void multiply_panel(const Batch& batch, Strip strip, size_t column,
                                      size_t columns) {
  alignas(16) uint32_t sums[kPoints * kTileSums];
  ROLLED for (size_t tile = 0; tile < batch.count; tile += kStripRows) {
    const size_t tiles = std::min(kStripRows, batch.count - tile);
    ROLLED for (size_t i = 0; i < kStripRows; ++i) {
      strip.rows[i] = batch.inputs + (tile + std::min(i, tiles - 1)) * kPoints * strip.row_pitch;
    }
    multiply_pairs(strip, sums);
    ROLLED for (size_t i = 0; i < tiles; ++i)
        finish_tile(batch, tile + i, sums + i * kWidth, column, columns);
  }
}

}  // namespace

bool suits_winograd(const IntegerWeights& weights) {
  // An exact dot product of bytes is four times as quick as that of 16-bit values, or more.
  if (kRelaxed && byte_dot().is_exact) return false;
  if (weights.channels < 16 || weights.channels % 2 != 0 || weights.channels > 1 << 16)
    return false;
  // Inputs span 255, and 0 is among them. So a sum is at most 255 times that of the positive
  // weights, or of the negative ones.
  constexpr uint32_t kMostWeight = ((1 << 25) - 1) / 255;
  const Buffer buffer(weights.panel_size() * sizeof(int16_t));
  ROLLED for (size_t panel = 0; panel < weights.panel_count(); ++panel) {
    weights.widen(panel, buffer.data<int16_t>());
    u32x4 totals[2][2] = {};
    ROLLED for (size_t i = 0; i < weights.panel_size(); i += 16) {
      for (size_t half = 0; half < 2; ++half) {
        const auto values = load<i16x8>(buffer.data<int16_t>() + i + 8 * half);
        totals[half][0] += dot_pairs(values, values < 0);
        totals[half][1] -= dot_pairs(values, values > 0);
      }
    }
    const auto fits = as<i64x2>((totals[0][0] <= kMostWeight) & (totals[0][1] <= kMostWeight) &
                                (totals[1][0] <= kMostWeight) & (totals[1][1] <= kMostWeight));
    if ((fits[0] & fits[1]) != -1) return false;
  }
  return true;
}

bool winograd_repays(const Window& window, size_t batch) {
  // Transforming the weights takes about as long as two tiles do.
  const Tiling tiling(window);
  const uint64_t tiles = std::max(batch * tiling.down * tiling.across, kStripRows);
  return (tiles + 2) * kPoints < uint64_t{batch} * tiling.height * tiling.width * 9;
}

[[gnu::cold]] void integer_winograd(const IntegerInput& x, const Window& window,
                                    const IntegerWeights& weights, const IntegerEpilogue& epilogue,
                                    Workspace& workspace) {
  const IntegerImage image(x, window, DType::Int16, kTile, workspace);
  const Tiling tiling(window);
  const size_t tiles = x.batch * tiling.down * tiling.across;
  const uint32_t no_offset = 0;
  Strip strip{};
  strip.run_offsets = &no_offset;
  strip.runs = 1;
  strip.run_size = x.channels * kWidth * sizeof(int16_t);
  strip.panels = kPoints;
  // An odd number of cache lines, so that the points do not compete for the same few sets.
  strip.row_pitch = (x.channels * sizeof(int16_t) + 63) / 64 * 64 | 64;
  strip.panel_pitch = (strip.run_size + 63) / 64 * 64 | 64;

  const size_t tile_size = kPoints * strip.row_pitch;
  const size_t batches = tiles / std::max(kCachedBytes / tile_size, kLeastBatch);
  const size_t batch_size =
      (tiles - 1) / std::max<size_t>(batches, 1) / kStripRows * kStripRows + kStripRows;
  const Buffer inputs = workspace.borrow(uint64_t{batch_size} * tile_size);
  const size_t scratch_size = kPoints * strip.panel_pitch;
  const Buffer scratch = workspace.borrow(uint64_t{scratch_size} * workspace.threads());

  for (size_t first = 0; first < tiles; first += batch_size) {
    const Batch batch{tiling, first, std::min(batch_size, tiles - first), inputs.data(), epilogue};
    workspace.parallel_for(batch.count, [&](size_t tile, size_t) {
      const auto [index, top, left] = tiling[first + tile];
      const size_t offset =
          index * image.image_pitch() + top * image.pitch(0) + left * image.pitch(1);
      transform_input(image.data() + offset, image.pitch(0), image.pitch(1),
                      inputs.data() + tile * tile_size, strip.row_pitch);
    });
    workspace.parallel_for(weights.panel_count(), [&](size_t panel, size_t thread) {
      std::byte* transformed = scratch.data() + thread * scratch_size;
      transform_weights(weights, panel, transformed, strip.panel_pitch);
      Strip own = strip;
      own.weights = transformed;
      const size_t column = panel * kWidth;
      multiply_panel(batch, own, column, std::min(kWidth, weights.columns - column));
    });
  }
}

}  // namespace onnxlet
