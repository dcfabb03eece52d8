// Weights stay as the direct method has them, and are transformed a few at a time, in cache. That
// costs about what three more tiles would, and saves holding four times the weights.
#include "kernels/conv/winograd.h"

#include <algorithm>
#include <atomic>
#include <span>

#include "kernels/conv/winograd_transforms.h"

namespace onnxlet {
namespace {

using namespace simd;
using namespace winograd;

// Tiles whose products are computed together.
constexpr size_t kStrip = 4;
// Output channels that are transformed together: a cache line of each pixel.
constexpr size_t kBand = 2 * kPanelWidth;

// A task transforms the inputs of a block of tiles, and then passes all its weights over them.
constexpr size_t kMostTiles = 128;
constexpr size_t kLeastTiles = 56;
constexpr size_t kCachedInputs = 8192;  // tiles times channels

// A value for each point, tile and channel. Steps count floats.
struct Points {
  Points() = default;
  // The extra cache line keeps the points of a tile in different cache sets.
  Points(size_t tiles, size_t channels)
      : tile_step(channels), point_step(round_up(tiles * channels, 32) + 16) {}

  size_t size() const { return kPoints * point_step; }
  Points at(float* place) const {
    Points moved = *this;
    moved.data = place;
    return moved;
  }

  float* data = nullptr;
  size_t tile_step = 0;
  size_t point_step = 0;
};

// The products of one row of points with one panel of weights.
[[gnu::noinline]] void multiply_points(const Points& inputs, size_t strips, const float* weights,
                                       size_t depth, const Points& sums, bool adds) {
  const size_t tile_step = inputs.tile_step;
  ROLLED for (size_t point = 0; point < kInputSide; ++point, weights += kWeightStep) {
    const float* source = inputs.data + point * inputs.point_step;
    float* target = sums.data + point * sums.point_step;
    ROLLED for (size_t left = strips; left > 0; --left, target += kStrip * kBand) {
      pin(target);
      const auto place = [&](size_t i) { return target + i / 2 * kBand + i % 2 * 4; };
      f32x4 tile[kStrip][2] = {};
      if (adds) {
        UNROLLED for (size_t i = 0; i < 2 * kStrip; ++i) tile[i / 2][i % 2] = load(place(i));
      }
      const float* rows[kStrip];
      UNROLLED for (size_t i = 0; i < kStrip; ++i, source += tile_step) rows[i] = source;
      multiply_run(tile, rows, weights, depth);
      UNROLLED for (size_t i = 0; i < 2 * kStrip; ++i) store(place(i), tile[i / 2][i % 2]);
    }
  }
}

// Outputs that are a dilation apart make an undilated convolution, and so share a tile.
struct TiledAxis {
  explicit TiledAxis(const WindowAxis& axis)
      : gap(std::min(axis.dilation, axis.output)),
        output(axis.output),
        tiles(divide_up(divide_up(output, gap), kOutputSide) * gap) {}

  size_t first_output(size_t tile) const { return tile / gap * kOutputSide * gap + tile % gap; }
  size_t outputs_from(size_t first) const {
    return first < output ? std::min(kOutputSide, divide_up(output - first, gap)) : 0;
  }

  size_t gap;
  size_t output;
  size_t tiles;
};

class Winograd {
 public:
  explicit Winograd(const Convolution& convolution)
      : convolution_(convolution),
        shape_(convolution.filter->shape()),
        down_(convolution.axes[1]),
        across_(convolution.axes[2]),
        tiles_(uint64_t{convolution.lines() / down_.output} * down_.tiles * across_.tiles),
        block_tiles_(std::clamp(kCachedInputs / shape_.inputs, kLeastTiles, kMostTiles)) {}

  // In multiply-adds of the direct method. The transforms' costs are measured ones.
  double cost() const {
    const auto inputs = static_cast<double>(shape_.inputs);
    const auto outputs = static_cast<double>(round_up(shape_.outputs, kPanelWidth));
    const double tiles = std::ceil(static_cast<double>(tiles_) / kStrip) * kStrip;
    const double blocks = std::ceil(tiles / static_cast<double>(block_tiles_));
    return (tiles + 3 * blocks) * kPoints * inputs * outputs + tiles * 250 * (inputs + outputs);
  }

  bool run(Workspace& workspace) {
    const size_t threads = workspace.threads();
    const size_t strips = divide_up(static_cast<size_t>(tiles_), kStrip);
    const size_t bands = divide_up(shape_.outputs, kBand);
    size_t blocks = divide_up(strips, block_tiles_ / kStrip);
    // Each further block transforms the weights again, and each further part of the bands the
    // inputs.
    size_t parts = 1;
    if (blocks * shape_.groups % threads != 0) {
      if (tiles_ > shape_.outputs / 2) {
        blocks = std::min(round_up(blocks, threads), strips);
      } else {
        parts = std::min(threads, bands);
      }
    }
    const size_t most_tiles = divide_up(strips, blocks) * kStrip;
    inputs_ = Points(most_tiles, std::min(kChunk, round_up(shape_.inputs, 4)));
    sums_ = Points(most_tiles, kBand);
    const uint64_t floats = kInputSide * kWeightStep + sums_.size() +
                            uint64_t{divide_up(shape_.inputs, kChunk)} * inputs_.size();
    const size_t zeros = round_up(shape_.groups * shape_.inputs + 3, 16);
    const Buffer scratch = workspace.borrow((zeros + threads * floats) * sizeof(float));
    zeros_ = scratch.data<float>();
    std::memset(scratch.data(), 0, zeros * sizeof(float));

    std::atomic<bool> is_finite = true;
    workspace.parallel_for(shape_.groups * blocks * parts, [&](size_t task, size_t thread) {
      const size_t first = share(strips, task / parts % blocks, blocks) * kStrip;
      const size_t end = share(strips, task / parts % blocks + 1, blocks) * kStrip;
      const Part part{task / parts / blocks, first,
                      std::min(end, static_cast<size_t>(tiles_)) - first,
                      share(bands, task % parts, parts) * kBand,
                      std::min(share(bands, task % parts + 1, parts) * kBand, shape_.outputs)};
      float* own = scratch.data<float>() + zeros + thread * static_cast<size_t>(floats);
      if (!compute(part, own)) is_finite = false;
    });
    return is_finite;
  }

 private:
  struct Part {
    size_t group;
    size_t first_tile;
    size_t tiles;
    size_t first_output;  // within the group
    size_t end_output;
  };

  static size_t share(size_t count, size_t index, size_t parts) {
    return static_cast<size_t>(uint64_t{count} * index / parts);
  }

  bool compute(const Part& part, float* scratch) const {
    const size_t strips = divide_up(part.tiles, kStrip);
    float* weights = scratch;
    float* sums = weights + kInputSide * kWeightStep;
    float* inputs = sums + sums_.size();
    Outputs outputs[kMostTiles];
    // Where the last strip has room left, its tile is repeated.
    for (size_t i = 0; i < strips * kStrip; ++i) {
      const float* pixels[kPoints];
      outputs[i] = locate(part.first_tile + std::min(i, part.tiles - 1), pixels);
      for (size_t channel = 0; channel < shape_.inputs; channel += kChunk) {
        const size_t depth = std::min(kChunk, shape_.inputs - channel);
        transform_inputs(pixels, part.group * shape_.inputs + channel, depth,
                         inputs + channel / kChunk * inputs_.size() + i * inputs_.tile_step,
                         inputs_.point_step);
      }
    }

    const size_t first_channel = part.group * shape_.outputs;
    bool is_finite = true;
    for (size_t output = part.first_output; output < part.end_output; output += kBand) {
      const Panels band = columns_of(convolution_.filter->panels(part.group), output, kBand);
      multiply_band(inputs, strips, band, weights, sums);
      const BandEpilogue epilogue{first_channel + output, band.columns, convolution_.bias,
                                  bounds_of(convolution_.activation)};
      for (size_t i = 0; i < part.tiles; ++i) {
        is_finite &= transform_outputs(sums + i * kBand, sums_.point_step, outputs[i], epilogue);
      }
    }

    for (const Outputs& tile : std::span(outputs, part.tiles)) {
      ROLLED for (size_t row = 0; row < tile.rows; ++row) {
        activate_rows(
            convolution_.activation, tile.columns, part.end_output - part.first_output,
            {tile.y + row * tile.row_step + first_channel + part.first_output, tile.column_step});
      }
    }
    return is_finite;
  }

  void multiply_band(float* inputs, size_t strips, const Panels& band, float* weights,
                     float* sums) const {
    for (size_t channel = 0; channel < shape_.inputs; channel += kChunk) {
      const size_t depth = std::min(kChunk, shape_.inputs - channel);
      ROLLED for (size_t row = 0; row < kInputSide; ++row) {
        ROLLED for (size_t column = 0; column < band.columns; column += kPanelWidth) {
          transform_weights(band.data + column * band.depth + channel * kPanelWidth,
                            shape_.inputs * kPanelWidth, depth, row, weights);
          multiply_points(inputs_.at(inputs), strips, weights, depth,
                          sums_.at(sums + row * kInputSide * sums_.point_step + column),
                          channel > 0);
        }
        inputs += kInputSide * inputs_.point_step;
      }
    }
  }

  // A tile's outputs, and the 6x6 pixels that it reads.
  Outputs locate(size_t tile, const float** pixels) const {
    const WindowAxis& height = convolution_.axes[1];
    const WindowAxis& width = convolution_.axes[2];
    const size_t image = tile / across_.tiles / down_.tiles;
    const size_t top = down_.first_output(tile / across_.tiles % down_.tiles);
    const size_t left = across_.first_output(tile % across_.tiles);
    const size_t channels = shape_.groups * shape_.inputs;
    // A place before the input wraps around to one after it.
    size_t y = top - height.pad_begin;
    ROLLED for (size_t i = 0; i < kInputSide; ++i, y += height.dilation) {
      size_t x = left - width.pad_begin;
      ROLLED for (size_t j = 0; j < kInputSide; ++j, x += width.dilation) {
        const size_t pixel = (image * height.input + y) * width.input + x;
        *pixels++ =
            y < height.input && x < width.input ? convolution_.x + pixel * channels : zeros_;
      }
    }
    const size_t rows = down_.outputs_from(top);
    const size_t columns = across_.outputs_from(left);
    if (rows == 0 || columns == 0) return {};
    const size_t offset =
        convolution_.line_offset(image * down_.output + top) + left * convolution_.steps[3];
    return {convolution_.y + offset,
            convolution_.residual ? convolution_.residual + offset : nullptr,
            convolution_.steps[2] * down_.gap,
            convolution_.steps[3] * across_.gap,
            rows,
            columns};
  }

  const Convolution& convolution_;
  const FilterShape& shape_;
  TiledAxis down_;
  TiledAxis across_;
  uint64_t tiles_;
  size_t block_tiles_;
  Points inputs_;  // of one chunk of channels
  Points sums_;
  const float* zeros_ = nullptr;
};

}  // namespace

double winograd_cost(const Convolution& convolution) {
  const auto is_three_taps = [](const WindowAxis& axis) {
    return axis.kernel == 3 && axis.stride == 1;
  };
  const auto& [depth, height, width] = convolution.axes;
  const FilterShape& shape = convolution.filter->shape();
  if (!depth.is_pointwise() || !is_three_taps(height) || !is_three_taps(width) ||
      shape.inputs < 8 || is_narrow(shape.outputs)) {
    return INFINITY;
  }
  return Winograd(convolution).cost();
}

bool convolve_by_winograd(const Convolution& convolution, Workspace& workspace) {
  return Winograd(convolution).run(workspace);
}

}  // namespace onnxlet
