// The taps of each line of the window are cut into pieces, whose products all add up in the same
// eight points. Weights stay as the direct method has them, and are transformed in each run.
#include "kernels/conv/toom_cook.h"

#include <algorithm>
#include <atomic>
#include <numeric>
#include <span>

#include "kernels/conv/toom_cook_transforms.h"

namespace onnxlet {
namespace {

using namespace toom_cook;

// A task transforms the inputs of a block of tiles, and then passes all weights over them.
constexpr size_t kMostTiles = 96;
constexpr size_t kLeastTiles = 24;
constexpr size_t kCachedFloats = 48 * 1024;

constexpr size_t kBand = 2 * kPanelWidth;

// Of transformed weights, or of the inputs of a block.
constexpr uint64_t kMostFloats = 8 << 20;
constexpr size_t kMostPieces = 256;

// Taps of one line that are a period apart.
struct Piece {
  uint16_t line;
  uint16_t first_tap;
  uint16_t taps;
};

// With the height and the width exchanged, but for how the input and the filter lie.
Convolution turned(Convolution convolution) {
  std::swap(convolution.axes[1], convolution.axes[2]);
  std::swap(convolution.steps[2], convolution.steps[3]);
  return convolution;
}

class ToomCook {
 public:
  ToomCook(const Convolution& convolution, size_t piece_taps)
      : is_turned_(convolution.axes[1].kernel > convolution.axes[2].kernel),
        convolution_(is_turned_ ? turned(convolution) : convolution),
        shape_(convolution.filter->shape()),
        width_(convolution_.axes[2]),
        period_(width_.stride / std::gcd(width_.stride, width_.dilation)),
        gap_(width_.dilation / std::gcd(width_.stride, width_.dilation)),
        piece_taps_(piece_taps),
        span_(kPoints + 1 - piece_taps),
        columns_(round_up(shape_.outputs, kPanelWidth)) {
    const size_t runs = std::min<size_t>(gap_, width_.output);
    line_tiles_ = divide_up(divide_up(width_.output, runs), span_) * runs;
    tiles_ = uint64_t{convolution_.lines()} * line_tiles_;
    // Whole pieces come first, so that the last point takes just the start of a row.
    for (const bool takes_whole : {true, false}) {
      ROLLED for (size_t tap = 0; tap < shape_.taps() && piece_count_ < kMostPieces; ++tap) {
        const size_t first = tap % width_.kernel;
        const size_t taps = std::min(piece_taps, divide_up(width_.kernel - first, period_));
        if (first / period_ % piece_taps != 0 || (taps == piece_taps) != takes_whole) continue;
        pieces_[piece_count_++] = {static_cast<uint16_t>(tap / width_.kernel),
                                   static_cast<uint16_t>(first), static_cast<uint16_t>(taps)};
      }
      depth_ = piece_count_ * shape_.inputs;
      if (takes_whole) last_depth_ = depth_;
    }
  }

  // Of one group. The transforms' costs are measured ones.
  double cost() const {
    if (piece_count_ == kMostPieces ||
        uint64_t{kPoints} * depth_ *
                std::max(tiles_ <= 2 * kMostTiles ? 0 : columns_, 2 * kMostTiles) >
            kMostFloats) {
      return INFINITY;
    }
    const auto products = static_cast<double>(((kPoints - 1) * depth_ + last_depth_) * columns_);
    const size_t transforms = piece_count_ * (divide_up(shape_.inputs, 4) * 130 + 170) +
                              columns_ * (span_ * 8 + 40) + 600;
    return static_cast<double>(tiles_) * (products + transforms) + 12 * products;
  }

  bool run(Workspace& workspace) {
    const size_t threads = workspace.threads();
    const auto tiles = static_cast<size_t>(tiles_);
    // Weights that outgrow the cache should pass by seldom.
    const bool has_cached_weights = kPoints * depth_ * columns_ <= kCachedFloats;
    const size_t cached = kCachedFloats / kPoints / (depth_ + columns_);
    const size_t most =
        has_cached_weights ? std::clamp(cached, kLeastTiles, kMostTiles) : kMostTiles;
    // With one block, each band of weights is transformed just before its only use.
    const bool is_one_block = !has_cached_weights && tiles <= 2 * kMostTiles;
    const size_t blocks = is_one_block ? 1 : round_up(divide_up(tiles, most), threads);
    const size_t block = round_up(divide_up(tiles, blocks), kTileRows);
    // The extra cache line keeps the points of a tile in different cache sets.
    input_step_ = round_up(block * depth_ + 3, 32) + 16;
    sum_step_ = round_up(block * columns_, 32) + 16;
    const size_t block_floats = kPoints * (input_step_ + sum_step_);
    const size_t band_floats = kPoints * depth_ * (is_one_block ? kBand : columns_);
    const size_t zeros = round_up(shape_.inputs + 3, 16);
    const size_t shared_floats = is_one_block ? block_floats : band_floats;
    const size_t own_floats = is_one_block ? band_floats : block_floats;
    const Buffer scratch =
        workspace.borrow((zeros + shared_floats + uint64_t{threads} * own_floats) * sizeof(float));
    std::memset(scratch.data(), 0, zeros * sizeof(float));
    zeros_ = scratch.data<float>();
    float* shared = scratch.data<float>() + zeros;
    const auto own = [&](size_t thread) { return shared + shared_floats + thread * own_floats; };

    std::atomic<bool> is_finite = true;
    for (group_ = 0; group_ < shape_.groups; ++group_) {
      if (is_one_block) {
        gather(0, tiles, shared);
        workspace.parallel_for(divide_up(columns_, kBand), [&](size_t task, size_t thread) {
          const Band band{own(thread), task * kBand, std::min(kBand, columns_ - task * kBand)};
          for (size_t i = 0; i < band.columns; i += kPanelWidth) transform_panel(band, i);
          multiply(tiles, shared, band);
        });
        if (!finish(0, tiles, shared)) is_finite = false;
        continue;
      }
      const Band all{shared, 0, columns_};
      workspace.parallel_for(columns_ / kPanelWidth, [&](size_t task, size_t) {
        transform_panel(all, task * kPanelWidth);
      });
      workspace.parallel_for(divide_up(tiles, block), [&](size_t task, size_t thread) {
        const size_t count = std::min(block, tiles - task * block);
        gather(task * block, count, own(thread));
        multiply(count, own(thread), all);
        if (!finish(task * block, count, own(thread))) is_finite = false;
      });
    }
    return is_finite;
  }

 private:
  // The transformed weights of some output channels: a packed matrix for each point.
  struct Band {
    float* weights;
    size_t first;
    size_t columns;
  };

  // Where an element of a line lies among planes of so many lines and columns.
  size_t place_of(size_t line, size_t column, size_t lines, size_t columns) const {
    if (!is_turned_) return line * columns + column;
    return (line - line % lines) * columns + column * lines + line % lines;
  }

  std::span<const Piece> pieces() const { return {pieces_, piece_count_}; }
  size_t depth_at(size_t point) const { return point + 1 == kPoints ? last_depth_ : depth_; }
  float* weights_at(const Band& band, size_t point) const {
    return band.weights + point * depth_ * band.columns;
  }

  [[gnu::noinline]] void transform_panel(const Band& band, size_t column) const {
    const size_t count = shape_.inputs * kPanelWidth;
    const float* source =
        columns_of(convolution_.filter->panels(group_), band.first + column, 1).data;
    float* points[kPoints];
    ROLLED for (size_t i = 0; i < kPoints; ++i) points[i] =
        weights_at(band, i) + column * depth_at(i);
    for (const auto [line, first_tap, taps] : pieces()) {
      const size_t tap = place_of(line, first_tap, convolution_.axes[1].kernel, width_.kernel);
      const size_t step = place_of(0, period_, convolution_.axes[1].kernel, width_.kernel);
      transform_weights(source + tap * count, step * count, taps, taps == piece_taps_, count,
                        points);
      ROLLED for (float*& point : points) point += count;
    }
  }

  // The outputs of a tile are a gap apart, and this is the first.
  size_t first_output(size_t tile) const {
    const size_t runs = std::min<size_t>(gap_, width_.output);
    return tile % line_tiles_ / runs * span_ * runs + tile % runs;
  }

  // A block has the transformed inputs of its tiles, and then their sums.
  [[gnu::noinline]] void multiply(size_t tiles, float* block, const Band& band) const {
    const size_t columns = std::min(band.columns, round_up(shape_.outputs, 4) - band.first);
    float* sums = block + kPoints * input_step_ + band.first;
    ROLLED for (size_t point = 0; point < kPoints; ++point) {
      gemm(tiles, {block + point * input_step_, depth_},
           Panels{weights_at(band, point), depth_at(point), columns},
           {sums + point * sum_step_, columns_});
    }
  }

  [[gnu::noinline]] bool finish(size_t first, size_t count, const float* block) const {
    const float* sums = block + kPoints * input_step_;
    const size_t channel = group_ * shape_.outputs;
    const size_t step = convolution_.steps[3] * gap_;
    const float* bias = convolution_.bias ? convolution_.bias + channel : nullptr;
    bool is_finite = true;
    for (size_t tile = first; tile < first + count; ++tile, sums += columns_) {
      const size_t output = first_output(tile);
      if (output >= width_.output) continue;
      const size_t outputs = std::min(span_, divide_up(width_.output - output, gap_));
      const size_t offset =
          convolution_.line_offset(tile / line_tiles_) + output * convolution_.steps[3] + channel;
      float* y = convolution_.y + offset;
      const float* residual = convolution_.residual ? convolution_.residual + offset : nullptr;
      is_finite &= transform_outputs(sums, sum_step_, shape_.outputs, bias,
                                     bounds_of(convolution_.activation),
                                     {y, residual, step, outputs, outputs == span_});
      activate_rows(convolution_.activation, outputs, shape_.outputs, {y, step});
    }
    return is_finite;
  }

  size_t channels() const { return shape_.groups * shape_.inputs; }

  // Makes the lines of a window into its columns.
  void turn(const float** lines) const {
    const auto& [depth, height, width] = convolution_.axes;
    for (const float*& line : std::span(lines, depth.kernel * height.kernel)) {
      if (!line) continue;
      const size_t index = (line - convolution_.x) / channels() / width.input;
      line = convolution_.x + place_of(index, 0, height.input, width.input) * channels();
    }
  }

  [[gnu::noinline]] void gather(size_t first, size_t count, float* target) const {
    const size_t pitch = place_of(0, 1, convolution_.axes[1].input, width_.input) * channels();
    const size_t step = gap_ * width_.stride;
    const float* lines[kMostPieces];
    for (size_t tile = first; tile < first + count; ++tile) {
      if (tile == first || tile % line_tiles_ == 0) {
        convolution_.input_lines(tile / line_tiles_, lines);
        if (is_turned_) turn(lines);
      }
      const size_t output = first_output(tile);
      const size_t outputs = output < width_.output ? divide_up(width_.output - output, gap_) : 0;
      for (const Piece& piece : pieces()) {
        const float* line = lines[piece.line];
        // A place before the input wraps around to one after it.
        size_t place =
            output * width_.stride + piece.first_tap * width_.dilation - width_.pad_begin;
        // What no output reads must not add to the rounding.
        const size_t read = line && outputs > 0 ? std::min(outputs, span_) + piece.taps - 1 : 0;
        const float* pixels[kPoints];
        UNROLLED for (size_t i = 0; i < kPoints; ++i, place += step) {
          const bool is_inside = i < read && place < width_.input;
          pixels[i] = is_inside ? line + place * pitch + group_ * shape_.inputs : zeros_;
        }
        transform_inputs(pixels, shape_.inputs, target, input_step_);
        target += shape_.inputs;
      }
    }
  }

  bool is_turned_;  // whether "the width" is the height
  Convolution convolution_;
  const FilterShape& shape_;
  const WindowAxis& width_;
  // An output that is a gap further reads the inputs of the tap that is a period further.
  size_t period_;
  size_t gap_;
  size_t piece_taps_;
  size_t span_;  // the outputs of a tile
  size_t columns_;
  size_t line_tiles_;
  uint64_t tiles_;
  Piece pieces_[kMostPieces];
  size_t piece_count_ = 0;
  size_t depth_ = 0;
  size_t last_depth_ = 0;

  size_t group_ = 0;
  size_t input_step_ = 0;
  size_t sum_step_ = 0;
  const float* zeros_ = nullptr;
};

struct Choice {
  size_t piece_taps = 0;
  double cost = INFINITY;
};

Choice best_for(const Convolution& convolution) {
  const FilterShape& shape = convolution.filter->shape();
  Choice best;
  if (is_narrow(shape.outputs) || shape.taps() == 0 || shape.taps() > 4 * kMostPieces) return best;
  ROLLED for (size_t taps = 2;
              taps <= std::min(std::max(shape.kernel[1], shape.kernel[2]), kMostTaps); ++taps) {
    const double cost = ToomCook(convolution, taps).cost();
    if (cost < best.cost) best = {taps, cost};
  }
  return best;
}

}  // namespace

double toom_cook_cost(const Convolution& convolution) { return best_for(convolution).cost; }

bool convolve_by_toom_cook(const Convolution& convolution, Workspace& workspace) {
  return ToomCook(convolution, best_for(convolution).piece_taps).run(workspace);
}

}  // namespace onnxlet
