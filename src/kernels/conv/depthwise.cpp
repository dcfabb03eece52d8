#include "kernels/conv/depthwise.h"

#include <span>

#include "kernels/gemm/blocking.h"
#include "kernels/gemm/microkernel.h"

namespace onnxlet {
namespace {

using namespace simd;

// Outputs along the width that share their loads. Their sums, their inputs and a weight fill the 15
// registers that engines have on x86-64.
constexpr size_t kPixels = 7;
// Outputs that share a table.
constexpr size_t kSpan = 16 * kPixels;

// kPixels outputs with all their channels. The inputs are read through a table whose rows point at
// pixels or at zeros.
struct Tile {
  const float* const* table;
  size_t lines;  // of the window
  size_t row_length;
  size_t taps;    // of one line
  size_t phases;  // the rows of one line
  const float* weights;
  size_t weight_step;  // from four channels to the next
  const float* bias;
  size_t channels;
  Bounds bounds;
  float* outputs[kPixels];
};

using Sums = f32x4[kPixels];

// Three taps, on one row that has every pixel. This is a little quicker than their phases.
template <size_t kStride>
ONNXLET_INLINE void add_three_taps(Sums& sums, const Tile& tile, const float* const*& row,
                                   const float*& weights, size_t channel) {
  const f32x4 taps[] = {load(weights), load(weights + 4), load(weights + 8)};
  UNROLLED for (size_t i = 0; i < (kPixels - 1) * kStride + 3; ++i) {
    const f32x4 x = load(row[i] + channel);
    UNROLLED for (size_t pixel = 0; pixel < kPixels; ++pixel) {
      const size_t tap = i - pixel * kStride;
      if (tap < 3) sums[pixel] = madd(x, taps[tap], sums[pixel]);
    }
  }
  weights += 12;
  row += tile.row_length;
}

// From one tap of a phase to the next, each output reads what its neighbour did. So the inputs
// slide through the registers, and each tap loads one.
ONNXLET_INLINE void add_phase(Sums& sums, const float* const* row, const float* weight,
                              const float* end, size_t step, size_t channel) {
  f32x4 window[kPixels];
  UNROLLED for (size_t i = 0; i + 1 < kPixels; ++i) window[i] = load(row[i] + channel);
  ROLLED for (;; row += kPixels) {
    pin(row);
    UNROLLED for (size_t tap = 0; tap < kPixels; ++tap) {
      const f32x4 factor = load(weight);
      window[(tap + kPixels - 1) % kPixels] = load(row[tap + kPixels - 1] + channel);
      UNROLLED for (size_t i = 0; i < kPixels; ++i) {
        sums[i] = madd(window[(tap + i) % kPixels], factor, sums[i]);
      }
      pin(weight += step);
      if (weight >= end) return;
    }
  }
}

// Any number of taps, on a row for each phase.
ONNXLET_INLINE void add_phases(Sums& sums, const Tile& tile, const float* const*& row,
                               const float*& weights, size_t channel) {
  const size_t step = 4 * tile.phases;
  const float* first = weights;
  const float* last = first + step;
  weights += 4 * tile.taps;
  ROLLED do {
    add_phase(sums, row, first, weights, step, channel);
    row += tile.row_length;
    first += 4;
  }
  while (first != last);
}

template <auto kAddLine>
void convolve_tile(const Tile& tile) {
  const float* next_weights = tile.weights;
  for (size_t next = 0; next < tile.channels; next += 4, next_weights += tile.weight_step) {
    const size_t channel = std::min(next, tile.channels - 4);
    Sums sums;
    UNROLLED for (f32x4& sum : sums) sum = load(tile.bias + channel);
    const float* weights = next_weights;
    const float* const* row = tile.table;
    ROLLED for (size_t left = tile.lines; left > 0; --left) {
      kAddLine(sums, tile, row, weights, channel);
    }
    const f32x4 low = splat(tile.bounds.low);
    const f32x4 high = splat(tile.bounds.high);
    UNROLLED for (size_t i = 0; i < kPixels; ++i) {
      store(tile.outputs[i] + channel, at_most(at_least(sums[i], low), high));
    }
  }
}

// A kernel, and the table that it reads.
struct Method {
  void (*run)(const Tile&);
  size_t phases;
  size_t entry_step;  // in a row, from one output to the next
};

Method method_for(const WindowAxis& width) {
  if (width.kernel == 3 && width.dilation == 1) {
    if (width.stride == 1) return {convolve_tile<add_three_taps<1>>, 1, 1};
    if (width.stride == 2) return {convolve_tile<add_three_taps<2>>, 1, 2};
  }
  // Taps that are a stride apart share a phase.
  const bool shares = width.stride % width.dilation == 0;
  const int32_t phases =
      shares ? std::min(width.stride / width.dilation, width.kernel) : width.kernel;
  return {convolve_tile<add_phases>, static_cast<size_t>(phases), 1};
}

class Depthwise {
 public:
  Depthwise(const Convolution& convolution, Workspace& workspace)
      : convolution_(convolution),
        width_(convolution.axes[2]),
        method_(method_for(width_)),
        channels_(convolution.filter->shape().groups),
        window_lines_(convolution.axes[0].kernel * convolution.axes[1].kernel),
        row_length_(entries(kSpan)) {
    const uint64_t pointers = window_lines_ * (uint64_t{method_.phases} * row_length_ + 1);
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
              .lines = lines.size(),
              .row_length = row_length_,
              .taps = static_cast<size_t>(width_.kernel),
              .phases = method_.phases,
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
      tile.table = table + x * method_.entry_step;
      method_.run(tile);
      if (clamps) continue;
      const float* residual = convolution_.residual ? convolution_.residual + offset : nullptr;
      apply_epilogue({1, nullptr, {residual, step}, activation}, pixels, channels_, {y, step});
    }
  }

 private:
  // The pixels that a phase passes over for so many outputs.
  size_t entries(size_t outputs) const {
    return (outputs - 1) * method_.entry_step + divide_up(width_.kernel, method_.phases);
  }

  void fill_table(std::span<const float*> lines, size_t first, size_t count,
                  const float** table) const {
    const size_t length = entries(round_up(count, kPixels));
    const size_t step = width_.stride / method_.entry_step;
    const float* zeros = floats_.data<float>();
    const size_t channels = channels_;
    for (const float* pixels : lines) {
      const size_t width = pixels ? width_.input : 0;
      for (size_t tap = 0; tap < method_.phases; ++tap, table += row_length_) {
        // A place before the line wraps around to one after it.
        size_t place = width_.position(static_cast<int32_t>(first), static_cast<int32_t>(tap));
        ROLLED for (size_t j = 0; j < length; ++j, place += step) {
          table[j] = place < width ? pixels + place * channels : zeros;
        }
      }
    }
  }

  const Convolution& convolution_;
  WindowAxis width_;
  Method method_;
  size_t channels_;
  size_t window_lines_;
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
