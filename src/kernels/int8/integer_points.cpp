#include "kernels/int8/integer_points.h"

#include <algorithm>

#include "core/multiples.h"
#include "kernels/int8/integer_microkernel.h"
#include "kernels/simd/integer_simd.h"

namespace onnxlet {
namespace {

using namespace simd;

constexpr size_t kWidth = IntegerWeights::kWidth;

// Transformed inputs that stay in the second-level cache, and tiles that make up for transforming
// the weights once more.
constexpr size_t kCachedBytes = 256 * 1024;
constexpr size_t kLeastBatch = 32;

// An odd number of cache lines, so that the points do not compete for the same few sets.
constexpr size_t pitch_for(size_t values) { return round_up(values * sizeof(int16_t), 64) | 64; }

// Of up to kStripRows tiles, whose transformed inputs start at `inputs`.
[[gnu::noinline]] void multiply_tiles(const PointMethod::Sizes& sizes, Strip strip,
                                      const std::byte* inputs, size_t tiles, uint32_t* sums) {
  const size_t last = sizes.points - 1;
  UNROLLED for (size_t i = 0; i < kStripRows; ++i) {
    strip.rows[i] = inputs + std::min(i, tiles - 1) * sizes.points * strip.row_pitch;
  }
  strip.run_size = sizes.depth * kWidth * sizeof(int16_t);
  strip.panels = last;
  multiply_pairs(strip, sums);
  UNROLLED for (const std::byte*& row : strip.rows) row += last * strip.row_pitch;
  strip.weights += last * strip.panel_pitch;
  strip.run_size = sizes.last_depth * kWidth * sizeof(int16_t);
  strip.panels = 1;
  multiply_pairs(strip, sums + last * kTileSums);
}

}  // namespace

[[gnu::cold]] void PointMethod::run(const Sizes& sizes, const IntegerWeights& weights,
                                    Workspace& workspace) const {
  const uint32_t no_offset = 0;
  Strip strip{};
  strip.run_offsets = &no_offset;
  strip.runs = 1;
  strip.row_pitch = pitch_for(sizes.depth + round_up(weights.channels, 8) - weights.channels);
  strip.panel_pitch = pitch_for(sizes.depth * kWidth);

  const size_t tile_size = sizes.points * strip.row_pitch;
  const size_t batches = sizes.tiles / std::max(kCachedBytes / tile_size, kLeastBatch);
  const size_t batch_size =
      round_up(divide_up(sizes.tiles, std::max<size_t>(batches, 1)), kStripRows);
  const Buffer inputs = workspace.borrow(uint64_t{batch_size} * tile_size);
  const size_t scratch_size = sizes.points * strip.panel_pitch;
  const Buffer scratch = workspace.borrow(uint64_t{scratch_size} * workspace.threads());

  for (size_t first = 0; first < sizes.tiles; first += batch_size) {
    const size_t count = std::min(batch_size, sizes.tiles - first);
    workspace.parallel_for(count, [&](size_t tile, size_t) {
      transform_input(first + tile, inputs.data() + tile * tile_size, strip.row_pitch);
    });
    workspace.parallel_for(weights.panel_count(), [&](size_t panel, size_t thread) {
      std::byte* transformed = scratch.data() + thread * scratch_size;
      transform_weights(panel, transformed, strip.panel_pitch);
      Strip own = strip;
      own.weights = transformed;
      const size_t column = panel * kWidth;
      const size_t columns = std::min(kWidth, weights.columns - column);
      alignas(16) uint32_t sums[kMostPoints * kTileSums];
      ROLLED for (size_t tile = 0; tile < count; tile += kStripRows) {
        const size_t tiles = std::min(kStripRows, count - tile);
        multiply_tiles(sizes, own, inputs.data() + tile * tile_size, tiles, sums);
        ROLLED for (size_t i = 0; i < tiles; ++i)
            finish(first + tile + i, sums + i * kWidth, column, columns);
      }
    });
  }
}

bool suits_points(const IntegerWeights& weights, size_t sum_bits) {
  // An exact dot product of bytes is four times as quick as that of 16-bit values, or more.
  if (kRelaxed && byte_dot().is_exact) return false;
  if (weights.channels < 16 || weights.channels % 2 != 0 || weights.panel_size() > kWidth << 19)
    return false;
  // Inputs span 255, and 0 is among them. So a sum is at most 255 times that of the positive
  // weights, or of the negative ones.
  const uint32_t most = ((uint32_t{1} << (sum_bits - 1)) - 1) / 255;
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
    const auto fits = as<i64x2>((totals[0][0] <= most) & (totals[0][1] <= most) &
                                (totals[1][0] <= most) & (totals[1][1] <= most));
    if ((fits[0] & fits[1]) != -1) return false;
  }
  return true;
}

}  // namespace onnxlet
