// A transposed convolution as ordinary ones. Outputs whose places differ by a multiple of the
// stride are a phase: they use the same taps, and no others.
#pragma once

#include "kernels/conv/convolution.h"

namespace onnxlet {

class PhasedFilter {
 public:
  // Only the kernel, stride and dilation of each axis count. Without `axes` the convolution is an
  // ordinary one, and so a single phase.
  PhasedFilter(const FilterShape& shape, const StridedFilter& weights, const WindowAxis* axes);

  // `whole` has dense outputs and lacks its filter. Returns the name of the method.
  const char* convolve(Convolution whole, Workspace& workspace) const;

 private:
  FilterShape shape_;
  bool is_transposed_;
  Buffer packed_;  // the phases, in row-major order of their first taps
};

}  // namespace onnxlet
