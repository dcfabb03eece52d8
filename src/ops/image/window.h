// The one geometry of convolutions, pools and their kin.
#pragma once

#include "core/window.h"
#include "ops/inference.h"
#include "ops/node_reader.h"

namespace onnxlet {

// A node's settings for its window. They may outlive the node.
class WindowAttributes {
 public:
  // The attributes that an operator has at its opset, besides `pads` and `strides`, and its rules.
  enum Has : uint8_t {
    kAutoPad = 1,
    kKernelShape = 2,
    kDilations = 4,
    kCeilMode = 8,
    kTransposed = 16,   // output_padding and output_shape; the window is a transposed one
    kMayOverhang = 32,  // a window may be longer than its input, by less than two strides
    kConvolution = kAutoPad | kKernelShape | kDilations,
  };
  WindowAttributes(NodeReader& node, unsigned has);

  // The window on an input with these spatial dimensions. `kernel` is the spatial part of the
  // weights' shape; without it, kernel_shape is needed. Throws for whatever does not fit.
  Window on(const Shape& input, const Shape& kernel = {}) const;

  // What is known of the output, which has this many channels. A pool has no weights.
  Dims infer(const Dims& input, const Dims& weights, int64_t channels, bool input_is_last,
             bool output_is_last) const;

  // As the node has them: empty where they are absent.
  const Shape& kernel_shape() const { return kernel_shape_; }
  const Shape& strides() const { return strides_; }
  const Shape& dilations() const { return dilations_; }

 private:
  enum class AutoPad : uint8_t { NotSet, Valid, SameUpper, SameLower };
  struct Axis;
  void slide(Axis& axis) const;
  void spread(Axis& axis, size_t index, size_t rank) const;
  void split_padding(Axis& axis, int64_t total) const;

  AutoPad auto_pad_ = AutoPad::NotSet;
  bool ceil_mode_ = false;
  bool is_transposed_ = false;
  bool may_overhang_ = false;
  Shape kernel_shape_;
  Shape strides_;
  Shape dilations_;
  Shape pads_begin_;
  Shape pads_end_;
  Shape output_padding_;
  Shape output_shape_;
};

// The parts of [N, C, spatial...], or of [N, spatial..., C]. They throw below rank 3.
Shape spatial_dims(const Shape& shape, bool channels_last);
int64_t channel_count(const Shape& shape, bool channels_last);

// The shape of a window's output, in the same layouts.
Shape windowed_shape(const Window& window, int64_t batch, int64_t channels, bool channels_last);

}  // namespace onnxlet
