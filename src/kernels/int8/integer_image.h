// The input of an integer convolution, in the form that the microkernels read.
#pragma once

#include "core/dtype.h"
#include "core/window.h"
#include "core/workspace.h"

namespace onnxlet {

// int8 or uint8 values, as [batch, spatial..., channels]. A matrix has no spatial axes.
struct IntegerInput {
  DType type;
  const std::byte* data;
  size_t batch;
  size_t channels;
  int32_t zero;
};

// The padding is written out, so that every output finds its taps at the same offsets.
class IntegerImage {
 public:
  // int16 elements are less their zero point. Each axis has room for a whole number of tiles.
  IntegerImage(const IntegerInput& input, const Window& window, DType type, size_t tile,
               Workspace& workspace);

  const std::byte* data() const { return data_; }
  // What stands for 0.
  int32_t zero() const { return zero_; }
  // In bytes, as all offsets are.
  size_t pitch(size_t axis) const { return pitches_[axis + 1]; }
  size_t image_pitch() const { return pitches_[0]; }

  // Where the window of each output starts.
  Buffer window_offsets(Workspace& workspace) const;
  // Where each run of taps starts in a window. One more offset follows, which is 0.
  Buffer run_offsets(size_t taps_per_run, Workspace& workspace) const;

 private:
  struct Extent {
    size_t count;
    size_t step;
  };
  // The sums of a multiple of each step, with the last changing fastest.
  static Buffer offsets(const Extent* extents, size_t rank, Workspace& workspace);

  const Window& window_;
  size_t batch_;
  size_t pitches_[kMaxRank + 1];
  Buffer buffer_;
  const std::byte* data_;
  int32_t zero_;
};

}  // namespace onnxlet
