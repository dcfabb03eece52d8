// The usual matrices are scaled to whole numbers. Transformed inputs are then at most 100 * 255 and
// weights 49 * 255, which fit 16 bits, and the result is 576 = 9 * 64 times the sum, modulo 2^32.
// 9 has an inverse there, so a sum comes out exact if it fits the 26 bits that 64 leaves.
#include "kernels/int8/integer_winograd.h"

#include <algorithm>

#include "core/multiples.h"
#include "kernels/int8/integer_microkernel.h"
#include "kernels/int8/integer_points.h"
#include "kernels/simd/integer_simd.h"

namespace onnxlet {
namespace {

using namespace simd;

constexpr size_t kWidth = IntegerWeights::kWidth;
constexpr size_t kTile = 4;
constexpr size_t kSpan = 6;
constexpr size_t kPoints = kSpan * kSpan;
static_assert(kPoints <= PointMethod::kMostPoints);
constexpr size_t kSumBits = 26;

constexpr uint32_t kNinth = 0x38E38E39;
static_assert(kNinth * 9 == 1);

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
[[gnu::noinline]] void spread_tile(const std::byte* source, size_t row_pitch, size_t column_pitch,
                                   std::byte* target, size_t point_pitch) {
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

[[gnu::noinline]] void spread_panel(const IntegerWeights& weights, size_t panel, std::byte* target,
                                    size_t point_pitch) {
  const IntegerWeights::Head& head = weights.head(panel);
  const auto* source = reinterpret_cast<const std::byte*>(&head + 1);
  const size_t row_pitch = weights.run_length * kWidth;
  const size_t tap_size = weights.channels * kWidth;
  const auto six = held_bits<i16x8>(0x0006'0006);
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
[[gnu::noinline]] void gather_tile(const uint32_t* sums, uint32_t* target) {
  u32x4 half[kTile][kSpan][2];
  ROLLED for (size_t j = 0; j < 2 * kSpan; ++j) {
    const uint32_t* line = sums + j / 2 * kTileSums + j % 2 * 4;
    gather_sums([&](size_t i) { return load<u32x4>(line + i * kSpan * kTileSums); },
                [&](size_t i, u32x4 value) { half[i][j / 2][j % 2] = value; });
  }
  const u32x4 ninth = held_bits(kNinth);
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
        down(divide_up(height, kTile)),
        across(divide_up(width, kTile)) {}

  Place operator[](size_t tile) const {
    return {tile / across / down, tile / across % down * kTile, tile % across * kTile};
  }

  size_t height;
  size_t width;
  size_t down;
  size_t across;
};

class Winograd final : public PointMethod {
 public:
  Winograd(const IntegerImage& image, const Tiling& tiling, const IntegerWeights& weights,
           const IntegerEpilogue& epilogue)
      : image_(image), tiling_(tiling), weights_(weights), epilogue_(epilogue) {}

 private:
  void transform_input(size_t tile, std::byte* target, size_t point_pitch) const override {
    const auto [image, top, left] = tiling_[tile];
    const size_t offset =
        image * image_.image_pitch() + top * image_.pitch(0) + left * image_.pitch(1);
    spread_tile(image_.data() + offset, image_.pitch(0), image_.pitch(1), target, point_pitch);
  }

  void transform_weights(size_t panel, std::byte* target, size_t point_pitch) const override {
    spread_panel(weights_, panel, target, point_pitch);
  }

  void finish(size_t tile, const uint32_t* sums, size_t column, size_t columns) const override {
    alignas(16) uint32_t outputs[kTile * kTileSums];
    gather_tile(sums, outputs);
    const auto [image, top, left] = tiling_[tile];
    ROLLED for (size_t i = 0; i < kTile && top + i < tiling_.height; ++i) {
      const size_t pixel = (image * tiling_.height + top + i) * tiling_.width + left;
      finish_sums(epilogue_, outputs + i * kTileSums, pixel, std::min(kTile, tiling_.width - left),
                  column, columns);
    }
  }

  const IntegerImage& image_;
  const Tiling& tiling_;
  const IntegerWeights& weights_;
  const IntegerEpilogue& epilogue_;
};

}  // namespace

bool suits_winograd(const IntegerWeights& weights) { return suits_points(weights, kSumBits); }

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
  Winograd(image, tiling, weights, epilogue)
      .run({kPoints, tiles, x.channels, x.channels}, weights, workspace);
}

}  // namespace onnxlet
