#include "kernels/depthwise.h"

#include <span>

#include "kernels/blocking.h"
#include "kernels/microkernel.h"

namespace onnxlet {
namespace {

using namespace simd;

// Outputs along the width that share their loads. With seven weights and an input, their sums fill
// the 15 registers that engines have on x86-64.
constexpr size_t kPixels = 7;
// Outputs that share a table.
constexpr size_t kSpan = 16 * kPixels;

// The inputs are read through a table with a row for each row of weights, which points at pixels or
// at zeros.
struct Tile {
  const float* const* table;
  size_t rows;
  size_t row_length;
  const float* weights;
  size_t weight_step;  // from four channels to the next
  const float* bias;
  size_t channels;
  Bounds bounds;
  float* outputs[kPixels];
};

// kPixels outputs with all their channels. A row has kTaps weights.
template <size_t kTaps, size_t kStride>
void convolve_tile(const Tile& tile) {
  const float* next_weights = tile.weights;
  for (size_t next = 0; next < tile.channels; next += 4, next_weights += tile.weight_step) {
    const float* weights = next_weights;
    const size_t channel = std::min(next, tile.channels - 4);
    f32x4 sums[kPixels];
    UNROLLED for (f32x4& sum : sums) sum = load(tile.bias + channel);
    const float* const* row = tile.table;
    ROLLED for (size_t left = tile.rows; left > 0; --left) {
      f32x4 taps[kTaps];
      UNROLLED for (size_t tap = 0; tap < kTaps; ++tap) taps[tap] = load(weights + 4 * tap);
      UNROLLED for (size_t i = 0; i < (kPixels - 1) * kStride + kTaps; ++i) {
        const f32x4 x = load(row[i] + channel);
        UNROLLED for (size_t pixel = 0; pixel < kPixels; ++pixel) {
          const size_t tap = i - pixel * kStride;
          if (tap < kTaps) sums[pixel] = madd(x, taps[tap], sums[pixel]);
        }
      }
      weights += 4 * kTaps;
      row += tile.row_length;
    }
    const f32x4 low = splat(tile.bounds.low);
    const f32x4 high = splat(tile.bounds.high);
    UNROLLED for (size_t i = 0; i < kPixels; ++i) {
      store(tile.outputs[i] + channel, at_most(at_least(sums[i], low), high));
    }
  }
}

struct TileKernel {
  int32_t taps;
  int32_t stride;
  void (*run)(const Tile&);
};

// The last serves any window, with a row of the table for each tap.
constexpr TileKernel kKernels[] = {
    {3, 1, convolve_tile<3, 1>}, {3, 2, convolve_tile<3, 2>}, {5, 1, convolve_tile<5, 1>},
    {5, 2, convolve_tile<5, 2>}, {7, 1, convolve_tile<7, 1>}, {1, 1, convolve_tile<1, 1>},
};

const TileKernel& kernel_for(const WindowAxis& width) {
  return *std::find_if(kKernels, std::end(kKernels) - 1, [&](const TileKernel& kernel) {
    return width.kernel % kernel.taps == 0 && width.stride == kernel.stride && width.dilation == 1;
  });
}

class Depthwise {
 public:
  Depthwise(const Convolution& convolution, Workspace& workspace)
      : convolution_(convolution),
        width_(convolution.axes[2]),
        kernel_(kernel_for(width_)),
        channels_(convolution.filter->shape().groups),
        window_lines_(convolution.axes[0].kernel * convolution.axes[1].kernel),
        rows_per_line_(width_.kernel / kernel_.taps),
        row_length_(entries(kSpan)) {
    const uint64_t pointers = window_lines_ * (uint64_t{rows_per_line_} * row_length_ + 1);
    tables_ = workspace.borrow(workspace.threads() * pointers * sizeof(float*));
    table_size_ = static_cast<size_t>(pointers);
    floats_ = workspace.borrow(uint64_t{workspace.threads() + 1} * channels_ * sizeof(float));
    std::memset(floats_.data(), 0, channels_ * sizeof(float));
  }

  // Up to kSpan outputs of one line.
  void compute(size_t line, size_t first, size_t thread) const {
    const size_t count = std::min(kSpan, width_.output - first);
    const float** table = tables_.data<const float*>() + thread * table_size_;
    // Lines of padding above and below the image are left out.
    const float** all_lines = table + table_size_ - window_lines_;
    convolution_.input_lines(line, all_lines);
    std::span<const float*> lines(all_lines, window_lines_);
    while (!lines.empty() && !lines.front()) lines = lines.subspan(1);
    while (!lines.empty() && !lines.back()) lines = lines.first(lines.size() - 1);
    const size_t skipped = lines.data() - all_lines;
    fill_table(lines, first, count, table);

    const Activation& activation = convolution_.activation;
    const bool clamps = !convolution_.residual && is_clamp(activation);
    const float* bias = convolution_.bias ? convolution_.bias : floats_.data<float>();
    Tile tile{.table = table,
              .rows = lines.size() * rows_per_line_,
              .row_length = row_length_,
              .weights = convolution_.filter->depthwise() + 4 * skipped * width_.kernel,
              .weight_step = 4 * window_lines_ * width_.kernel,
              .bias = bias,
              .channels = channels_,
              .bounds = bounds_of(clamps ? activation : Activation{}),
              .outputs = {}};
    float* surplus = floats_.data<float>() + (thread + 1) * channels_;
    const size_t step = convolution_.steps[3];
    size_t offset = convolution_.line_offset(line) + first * step;
    for (size_t x = 0; x < count; x += kPixels, offset += kPixels * step) {
      const size_t pixels = std::min(kPixels, count - x);
      float* y = convolution_.y + offset;
      UNROLLED for (size_t i = 0; i < kPixels; ++i) {
        tile.outputs[i] = i < pixels ? y + i * step : surplus;
      }
      tile.table = table + x * kernel_.stride;
      kernel_.run(tile);
      if (clamps) continue;
      const float* residual = convolution_.residual ? convolution_.residual + offset : nullptr;
      apply_epilogue({1, nullptr, {residual, step}, activation}, pixels, channels_, {y, step});
    }
  }

 private:
  // The pixels that a row of weights passes over for so many outputs.
  size_t entries(size_t outputs) const { return (outputs - 1) * kernel_.stride + kernel_.taps; }

  void fill_table(std::span<const float*> lines, size_t first, size_t count,
                  const float** table) const {
    const size_t length = entries(round_up(count, kPixels));
    const size_t step = width_.stride / kernel_.stride;
    const float* zeros = floats_.data<float>();
    const size_t channels = channels_;
    for (const float* pixels : lines) {
      const size_t width = pixels ? width_.input : 0;
      for (int32_t tap = 0; tap < width_.kernel; tap += kernel_.taps, table += row_length_) {
        // A place before the line wraps around to one after it.
        size_t place = width_.position(static_cast<int32_t>(first), tap);
        ROLLED for (size_t j = 0; j < length; ++j, place += step) {
          table[j] = place < width ? pixels + place * channels : zeros;
        }
      }
    }
  }

  const Convolution& convolution_;
  WindowAxis width_;
  TileKernel kernel_;
  size_t channels_;
  size_t window_lines_;
  size_t rows_per_line_;
  size_t row_length_;

  // For each thread: a table, then the lines of one window.
  Buffer tables_;
  size_t table_size_;
  // A pixel of zeros, then one for each thread that takes the outputs past the end of a line.
  Buffer floats_;
};

}  // namespace

void convolve_depthwise(const Convolution& convolution, Workspace& workspace) {
  const Depthwise depthwise(convolution, workspace);
  const FilterShape& shape = convolution.filter->shape();
  const size_t width = convolution.axes[2].output;
  const size_t spans = divide_up(width, kSpan);
  const uint64_t span_work = uint64_t{std::min(width, kSpan)} * shape.groups * (shape.taps() + 8);
  const auto grain = static_cast<size_t>(kLeastTaskWork / span_work + 1);
  workspace.parallel_ranges(convolution.lines() * spans, grain,
                            [&](size_t begin, size_t end, size_t thread) {
                              for (size_t i = begin; i < end; ++i) {
                                depthwise.compute(i / spans, i % spans * kSpan, thread);
                              }
                            });
}

}  // namespace onnxlet
