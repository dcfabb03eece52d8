// Each line of the window is cut into pieces of r taps, and eight inputs give 9 - r outputs. The
// polynomials are evaluated at 0, 1, -1, 2, -2, 1/2, -1/2 and infinity, and scaled to whole
// numbers. Transformed inputs are then at most 50 * 255 and weights 31 * 255, which fit 16 bits,
// and the result is 360 = 45 * 8 times the sum, modulo 2^32. 45 has an inverse there, so a sum
// comes out exact if it fits the 29 bits that 8 leaves.
#include "kernels/int8/integer_toom_cook.h"

#include <algorithm>

#include "core/multiples.h"
#include "kernels/int8/integer_microkernel.h"
#include "kernels/int8/integer_points.h"
#include "kernels/simd/integer_simd.h"
#include "kernels/simd/point_writer.h"

namespace onnxlet {
namespace {

using namespace simd;

constexpr size_t kWidth = IntegerWeights::kWidth;
constexpr size_t kPoints = 8;
constexpr size_t kLeastTaps = 3;
constexpr size_t kMostTaps = 5;
constexpr size_t kSumBits = 29;

constexpr uint32_t kOver45 = 0xA4FA4FA5;
static_assert(kOver45 * 45 == 1);

// With fewer, the transforms take what the products save.
constexpr size_t kLeastTerms = 192;
constexpr size_t kLeastColumns = 16;

// How a line of the window is cut. Only a whole piece has a part in the last point.
struct Cut {
  size_t span() const { return kPoints + 1 - taps; }
  size_t products() const { return (kPoints - 1) * pieces + whole; }

  size_t taps;
  size_t whole;
  size_t pieces;
};

Cut cut_of(size_t kernel) {
  const auto with = [&](size_t taps) { return Cut{taps, kernel / taps, divide_up(kernel, taps)}; };
  Cut best = with(kLeastTaps);
  ROLLED for (size_t taps = kLeastTaps + 1; taps <= std::min(kernel, kMostTaps); ++taps) {
    const Cut cut = with(taps);
    if (cut.products() * best.span() < best.products() * cut.span()) best = cut;
  }
  return best;
}

// A dilated convolution is `gap` plain ones, whose outputs take turns.
size_t gap_of(const WindowAxis& width) { return std::min(width.dilation, width.output); }

size_t tiles_in_line(const WindowAxis& width, const Cut& cut) {
  const size_t gap = gap_of(width);
  return width.output / (cut.span() * gap) * gap + std::min(gap, width.output % (cut.span() * gap));
}

// From eight pixels, all channels.
[[gnu::noinline]] void spread_input(const std::byte* const* pixels, size_t bytes, std::byte* target,
                                    size_t point_pitch) {
  const auto nine = held_bits<i16x8>(0x0009'0009);
  const auto outer = held_bits<i16x8>(0x0015'0015);  // 21
  ROLLED for (size_t at = 0; at < bytes; at += sizeof(i16x8)) {
    const auto d = [&](size_t i) { return load<i16x8>(pixels[i] + at); };
    PointWriter<std::byte> points{target + at, point_pitch};
    const i16x8 even_low = d(2) - d(4), even_high = d(6) - d(4);
    const i16x8 odd_low = d(1) - d(3), odd_high = d(5) - d(3);
    points.put(((d(0) - d(6)) << 2) - even_low * outer);
    points.put_pair(((even_low + even_high) << 2) - d(4) * nine,
                    ((odd_low + odd_high) << 2) - d(3) * nine);
    points.put_pair(even_low + (even_high << 2), (odd_low + (odd_high << 2)) << 1);
    points.put_pair(((even_low << 2) + even_high) << 1, (odd_low << 2) + odd_high);
    points.put(((d(7) - d(1)) << 2) - odd_high * outer);
  }
}

// Some taps of a panel, each `tap_size` weights.
struct Piece {
  const std::byte* first_tap;
  size_t tap_pitch;
  size_t taps;
};

[[gnu::noinline]] void spread_weights(const Piece& piece, size_t tap_size, const int16_t* zeros,
                                      size_t whole_taps, std::byte* target, size_t point_pitch) {
  const auto [first_tap, tap_pitch, taps] = piece;
  const auto unused = static_cast<int>(kMostTaps - whole_taps);
  ROLLED for (size_t at = 0; at < tap_size; at += 8) {
    const auto zero = load<i16x8>(zeros + at % 16);
    i16x8 g[kMostTaps] = {};
    i16x8 last;
    const std::byte* tap = first_tap + at;
    UNROLLED for (size_t j = 0; j < kMostTaps; ++j, tap += tap_pitch) {
      g[j] = last = load_shorts(tap) - zero;
      if (j + 1 == taps) break;
    }
    PointWriter<std::byte> points{target + 2 * at, point_pitch};
    points.put(g[0]);
    points.put_pair(g[0] + g[2] + g[4], g[1] + g[3]);
    points.put_pair(g[0] + ((g[2] + (g[4] << 2)) << 2), (g[1] + (g[3] << 2)) << 1);
    points.put_pair((g[4] + ((g[2] + (g[0] << 2)) << 2)) >> unused,
                    ((g[3] + (g[1] << 2)) << 1) >> unused);
    points.put(last);
  }
}

// From one tile's row of a strip's sums to [span][8].
ONNXLET_INLINE void gather_sums(const uint32_t* sums, size_t span, uint32_t* target) {
  const u32x4 over45 = held_bits(kOver45);
  const u32x4 twenty = held_bits(20);
  ROLLED for (size_t half = 0; half < kWidth; half += 4) {
    const auto m = [&](size_t i) { return load<u32x4>(sums + i * kTileSums + half); };
    // An output takes each pair's sum or difference, times a power of its place.
    const u32x4 terms[2][3] = {{(m(1) + m(2)) * twenty, m(3) + m(4), m(5) + m(6)},
                               {(m(1) - m(2)) * twenty, m(3) - m(4), m(5) - m(6)}};
    UNROLLED for (size_t i = 0; i <= kPoints - kLeastTaps; ++i) {
      const auto& [ones, twos, halves] = terms[i % 2];
      const size_t later = span - 1 - i;
      u32x4 value = ((twos << i) + (halves << later) - ones) * over45;
      if (i == 0) value += m(0) << 1;
      if (later == 0) value += m(7) << 1;
      store(target + i * kWidth + half, as<i32x4>(value) >> 3);
      if (later == 0) break;
    }
  }
}

class ToomCook final : public PointMethod {
 public:
  [[gnu::cold]] ToomCook(const IntegerInput& x, const Window& window, const IntegerWeights& weights,
                         const IntegerEpilogue& epilogue, Workspace& workspace)
      : weights_(weights),
        epilogue_(epilogue),
        width_(window.width()),
        cut_(cut_of(width_.kernel)),
        lines_(window.kernel_size() / width_.kernel),
        image_(x, window, DType::Int16, 1, workspace),
        input_step_(width_.dilation * image_.pitch(window.rank - 1)),
        window_offsets_(image_.window_offsets(workspace)),
        tap_offsets_(image_.run_offsets(1, workspace)) {
    const size_t outputs = x.batch * window.output_size();
    const size_t gap = gap_of(width_);
    tiles_ = workspace.borrow(uint64_t{outputs} / width_.output * tiles_in_line(width_, cut_) *
                              sizeof(Tile));
    ROLLED for (size_t row = 0; row < outputs; ++row) {
      const size_t place = row % width_.output;
      if (place / gap % cut_.span() != 0) continue;
      const size_t count = std::min(cut_.span(), divide_up(width_.output - place, gap));
      tiles_.data<Tile>()[tile_count_++] = {row, count};
    }
  }

  Sizes sizes() const {
    const size_t depth = lines_ * weights_.channels;
    return {kPoints, tile_count_, cut_.pieces * depth, cut_.whole * depth};
  }

 private:
  // Outputs that are a gap apart.
  struct Tile {
    size_t row;
    size_t count;
  };

  // Whole pieces come first, so that the last point takes just the start of a row.
  template <class Visit>
  ONNXLET_INLINE void for_each_piece(Visit visit) const {
    ROLLED for (size_t first = 0; first < width_.kernel; first += cut_.taps) {
      const size_t taps = std::min(cut_.taps, width_.kernel - first);
      ROLLED for (size_t line = 0; line < lines_; ++line) visit(line * width_.kernel + first, taps);
    }
  }

  void transform_input(size_t index, std::byte* target, size_t point_pitch) const override {
    const Tile& tile = tiles_.data<Tile>()[index];
    const std::byte* start = image_.data() + window_offsets_.data<uint32_t>()[tile.row];
    const size_t bytes = weights_.channels * sizeof(int16_t);
    for_each_piece([&](size_t tap, size_t taps) {
      // What no output reads cancels exactly, so any pixel will do in its place.
      const std::byte* pixels[kPoints];
      UNROLLED for (size_t i = 0; i < kPoints; ++i) {
        pixels[i] = start + tap_offsets_.data<uint32_t>()[tap] +
                    std::min(i, tile.count + taps - 2) * input_step_;
      }
      spread_input(pixels, bytes, target, point_pitch);
      target += bytes;
    });
  }

  void transform_weights(size_t panel, std::byte* target, size_t point_pitch) const override {
    const IntegerWeights::Head& head = weights_.head(panel);
    const size_t tap_size = weights_.channels * kWidth;
    const size_t run_size = weights_.run_length * kWidth;
    const size_t per_run = weights_.taps_per_run;
    for_each_piece([&](size_t tap, size_t taps) {
      const size_t offset = tap / per_run * run_size + tap % per_run * tap_size;
      const Piece piece{reinterpret_cast<const std::byte*>(&head + 1) + offset,
                        per_run == 1 ? run_size : tap_size, taps};
      spread_weights(piece, tap_size, head.zeros, cut_.taps, target, point_pitch);
      target += tap_size * sizeof(int16_t);
    });
  }

  void finish(size_t index, const uint32_t* sums, size_t column, size_t columns) const override {
    const Tile& tile = tiles_.data<Tile>()[index];
    alignas(16) uint32_t outputs[2 * kTileSums] = {};
    gather_sums(sums, cut_.span(), outputs);
    IntegerEpilogue spaced = epilogue_;
    spaced.data += tile.row * spaced.stride * size_of(spaced.type);
    spaced.stride *= gap_of(width_);
    ROLLED for (size_t i = 0; i < tile.count; i += kStripRows) {
      finish_sums(spaced, outputs + i * kWidth, i, std::min(kStripRows, tile.count - i), column,
                  columns);
    }
  }

  const IntegerWeights& weights_;
  const IntegerEpilogue& epilogue_;
  WindowAxis width_;
  Cut cut_;
  size_t lines_;
  IntegerImage image_;
  size_t input_step_;
  Buffer window_offsets_;
  Buffer tap_offsets_;
  Buffer tiles_;
  size_t tile_count_ = 0;
};

}  // namespace

bool suits_toom_cook(const IntegerWeights& weights, size_t kernel_width) {
  return kernel_width >= kLeastTaps && weights.panel_size() >= kLeastTerms * kWidth &&
         weights.columns >= kLeastColumns && suits_points(weights, kSumBits);
}

bool toom_cook_repays(const Window& window, size_t batch) {
  // Transforming the weights takes about as long as two tiles do.
  const WindowAxis width = window.width();
  if (width.stride != 1) return false;
  const Cut cut = cut_of(width.kernel);
  const uint64_t outputs = uint64_t{batch} * window.output_size();
  const uint64_t tiles =
      std::max<uint64_t>(outputs / width.output * tiles_in_line(width, cut), kStripRows);
  return (tiles + 2) * cut.products() < outputs * width.kernel;
}

[[gnu::cold]] void integer_toom_cook(const IntegerInput& x, const Window& window,
                                     const IntegerWeights& weights, const IntegerEpilogue& epilogue,
                                     Workspace& workspace) {
  const ToomCook method(x, window, weights, epilogue, workspace);
  method.run(method.sizes(), weights, workspace);
}

}  // namespace onnxlet
