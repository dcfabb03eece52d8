#include "kernels/conv/direct_convolution.h"

#include "kernels/gemm/blocking.h"
#include "kernels/gemm/microkernel.h"

namespace onnxlet {
namespace {

// Runs shorter than this cost more to start than to copy at the edges of a line.
constexpr size_t kShortRun = 64;
// The pointers and copied floats of one batch of pixels.
constexpr size_t kBatchEntries = 8192;

class DirectConvolution {
 public:
  DirectConvolution(const Convolution& convolution, Workspace& workspace)
      : convolution_(convolution),
        shape_(convolution.filter->shape()),
        width_(convolution.axes[2]),
        channels_(shape_.groups * shape_.inputs),
        merges_(shape_.groups == 1 && width_.dilation == 1 && width_.kernel > 1 &&
                channels_ < kShortRun),
        window_lines_(convolution.axes[0].kernel * convolution.axes[1].kernel),
        runs_(merges_ ? window_lines_ : shape_.taps()),
        run_length_(merges_ ? channels_ * width_.kernel : shape_.inputs) {
    const size_t patch = merges_ ? runs_ * run_length_ : 0;
    batch_ = std::clamp<size_t>(kBatchEntries / kTileRows / (runs_ + patch + 1), 2, 20) * kTileRows;
    const uint64_t pointers = uint64_t{batch_} * runs_ + window_lines_;
    const uint64_t patches = uint64_t{batch_} * patch;
    const size_t zeros = std::max(run_length_, channels_);
    tables_ = workspace.borrow(workspace.threads() * pointers * sizeof(float*));
    floats_ = workspace.borrow((zeros + workspace.threads() * patches) * sizeof(float));
    table_size_ = static_cast<size_t>(pointers);
    patches_size_ = static_cast<size_t>(patches);
    std::memset(floats_.data(), 0, zeros * sizeof(float));
    patches_ = floats_.data<float>() + zeros;
  }

  void compute(const Block& block, size_t thread) const {
    const float** starts = tables_.data<const float*>() + thread * table_size_;
    const bool is_dense = convolution_.is_dense();
    for (size_t pixel = block.row, end = pixel + block.rows; pixel < end;) {
      const size_t line = pixel / width_.output;
      const size_t x = pixel % width_.output;
      const size_t left = is_dense ? end - pixel : std::min(end - pixel, width_.output - x);
      const size_t count = piece_of(left, batch_);
      fill_table(line, x, count, starts, patches_ + thread * patches_size_);
      const size_t step = convolution_.steps[3];
      const size_t offset = convolution_.line_offset(line) + x * step;
      const float* residual = convolution_.residual ? convolution_.residual + offset : nullptr;
      const Epilogue epilogue{1, convolution_.bias, {residual, step}, convolution_.activation};
      for (size_t group = 0; group < shape_.groups; ++group) {
        const size_t column = group * shape_.outputs + block.column;
        multiply_runs(count, {starts, runs_, run_length_, group * shape_.inputs},
                      columns_of(convolution_.filter->panels(group), block.column, block.columns),
                      {convolution_.y + offset + column, step}, epilogue_at(epilogue, 0, column));
      }
      pixel += count;
    }
  }

 private:
  void fill_table(size_t line, size_t x, size_t count, const float** starts, float* patches) const {
    const float** lines = starts + batch_ * runs_;
    const size_t per_line = merges_ ? 1 : width_.kernel;
    for (; count > 0; x = 0, ++line) {
      const size_t pixels = std::min(count, width_.output - x);
      convolution_.input_lines(line, lines);
      for (size_t i = 0; i < window_lines_; ++i) {
        for (size_t tap = 0; tap < per_line; ++tap) {
          const int32_t first = width_.position(static_cast<int32_t>(x), static_cast<int32_t>(tap));
          patches = fill_runs(lines[i], first, pixels, starts + i * per_line + tap, patches);
        }
      }
      starts += pixels * runs_;
      count -= pixels;
    }
  }

  // One run of each of several pixels. A merged run that is partly padding is copied to `patches`.
  [[gnu::noinline]] float* fill_runs(const float* line, int32_t first, size_t pixels,
                                     const float** starts, float* patches) const {
    const WindowAxis width = width_;
    const int32_t span = merges_ ? width.kernel : 1;
    const int32_t last = line ? width.input - span : -1;
    const size_t channels = channels_;
    const size_t runs = runs_;
    ROLLED for (size_t i = 0; i < pixels; ++i, starts += runs) {
      const int32_t place = first + static_cast<int32_t>(i) * width.stride;
      if (place >= 0 && place <= last) {
        *starts = line + place * channels;
        continue;
      }
      const int32_t begin = std::max(place, 0);
      const int32_t end = std::min(place + span, width.input);
      if (!line || begin >= end) {
        *starts = floats_.data<float>();
        continue;
      }
      std::memset(patches, 0, run_length_ * sizeof(float));
      std::memcpy(patches + (begin - place) * channels, line + begin * channels,
                  (end - begin) * channels * sizeof(float));
      *starts = patches;
      patches += run_length_;
    }
    return patches;
  }

  const Convolution& convolution_;
  const FilterShape& shape_;
  WindowAxis width_;
  size_t channels_;
  bool merges_;  // all taps along the width into one run
  size_t window_lines_;
  size_t runs_;  // of one pixel
  size_t run_length_;
  size_t batch_;  // the most pixels in a table

  // For each thread: the starts of a batch's runs, then the lines of one window.
  Buffer tables_;
  size_t table_size_;
  // Zeros for the padding, then each thread's patches.
  Buffer floats_;
  float* patches_;
  size_t patches_size_;
};

}  // namespace

void convolve_directly(const Convolution& convolution, Workspace& workspace) {
  const DirectConvolution direct(convolution, workspace);
  const FilterShape& shape = convolution.filter->shape();
  const Blocking blocks(convolution.lines() * convolution.axes[2].output,
                        shape.groups * shape.taps() * shape.inputs, shape.outputs,
                        workspace.threads());
  workspace.parallel_for(blocks.count(),
                         [&](size_t i, size_t thread) { direct.compute(blocks[i], thread); });
}

}  // namespace onnxlet
