// Convolution of channels-last float images.
#pragma once

#include "core/window.h"
#include "kernels/conv/filter.h"

namespace onnxlet {

// A line is the outputs along the width, at one place in the batch, the depth and the height.
struct Convolution {
  size_t lines() const { return batch * axes[0].output * axes[1].output; }
  // Whether the outputs have no gaps between them.
  bool is_dense() const;
  // Where a line starts in y and in the residual.
  size_t line_offset(size_t line) const;
  // The lines of x that the window covers for a line of outputs: one for each tap of the depth and
  // the height, and null where that is padding.
  void input_lines(size_t line, const float** target) const;

  const Filter* filter;
  size_t batch;
  WindowAxis axes[kFilterAxes];  // a pad may be negative
  const float* x;
  float* y;
  // Floats from one output to the next along the batch and each axis. One phase of a transposed
  // convolution leaves gaps; the residual then has the same.
  size_t steps[1 + kFilterAxes];
  const float* bias;
  const float* residual;  // may be y if the filter has one tap and is not depthwise
  Activation activation;
};

// Picks a method and returns its name. No size may be zero, but a kernel may.
const char* convolve(Convolution convolution, Workspace& workspace);

}  // namespace onnxlet
