// The weights of a convolution over up to three axes, packed for the kernel that suits them.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/gemm/gemm.h"

namespace onnxlet {

// Depth, height and width.
inline constexpr size_t kFilterAxes = 3;

struct FilterShape {
  size_t taps() const { return kernel[0] * kernel[1] * kernel[2]; }
  // Whether each output channel reads just the input channel at its own place. The kernel for
  // that does not take sums in pieces.
  bool is_depthwise() const {
    return inputs == 1 && outputs == 1 && groups >= 4 && taps() <= kLongestSum;
  }

  size_t groups = 1;
  size_t inputs = 0;  // channels of one group, as are the outputs
  size_t outputs = 0;
  size_t kernel[kFilterAxes] = {1, 1, 1};
};

// Weights before they are packed. Strides count floats.
struct StridedFilter {
  const float* data = nullptr;
  size_t group_stride = 0;
  size_t input_stride = 0;
  size_t output_stride = 0;
  ptrdiff_t tap_strides[kFilterAxes] = {};
};

// The floats that a filter takes when it is packed. Each tap takes as many.
uint64_t packed_size(const FilterShape& shape);

void pack_filter(const FilterShape& shape, const StridedFilter& weights, float* target);

// Packed weights, in memory that something else owns.
class Filter {
 public:
  Filter(const FilterShape& shape, const float* packed) : shape_(shape), packed_(packed) {}

  const FilterShape& shape() const { return shape_; }

  // A group's matrix, which has a row for each tap and, within that, each input.
  Panels panels(size_t group) const;

  // Depthwise weights are [channels / 4, taps, 4] instead. Where four does not divide the channels,
  // the last vector holds the last four.
  const float* depthwise() const { return packed_; }

 private:
  FilterShape shape_;
  const float* packed_;
};

}  // namespace onnxlet
