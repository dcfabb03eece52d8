// What Pad and CenterCropPad do to each axis, whichever device runs them.
#pragma once

#include <algorithm>

#include "ops/op.h"

namespace onnxlet {

// Negative pads crop. As in PyTorch, what is cropped is still reflected, but is not wrapped.
class PadDescription : public Op {
 public:
  enum class Mode : uint8_t { Constant, Reflect, Edge, Wrap };

  // The output repeats `length` places of the input, from place `skipped`, as the mode says. The
  // first of them lies at place `start` of the output.
  struct Stretch {
    int64_t skipped;
    int64_t length;
    int64_t start;
  };

  Mode mode() const { return mode_; }
  // The constant, where no input gives one.
  float value() const { return value_; }
  // As the last `reshape` left it.
  Stretch stretch(size_t axis) const {
    const int64_t skipped = -cropped_first(before_[axis]);
    return {skipped, kept_[axis], before_[axis] + skipped};
  }

 protected:
  int64_t cropped_first(int64_t pad) const {
    return mode_ == Mode::Reflect ? 0 : std::min<int64_t>(pad, 0);
  }

  Mode mode_ = Mode::Constant;
  float value_ = 0;
  Shape before_;
  Shape kept_;  // of the input, after cropping
};

}  // namespace onnxlet
