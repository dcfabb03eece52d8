// The three transforms of Toom and Cook's method with eight points, on four channels at a time.
// From eight inputs, a piece of r taps gives 9 - r outputs. Only kernel sources include this.
#pragma once

#include "kernels/gemm/microkernel.h"

namespace onnxlet::toom_cook {

// Each has a matrix product of its own. The last is infinity, where only a piece's r-th tap counts.
inline constexpr size_t kPoints = 8;
inline constexpr size_t kMostTaps = 5;

// From `count` floats of each tap to as many of each point. A piece with fewer than r taps is not
// `is_whole`, and leaves out the last point.
void transform_weights(const float* first_tap, size_t tap_step, size_t taps, bool is_whole,
                       size_t count, float* const* points);

// From some channels of eight pixels to as many floats of each point, and up to three more.
void transform_inputs(const float* const* pixels, size_t channels, float* target,
                      size_t point_step);

struct Outputs {
  float* y;
  const float* residual;  // laid out as y is, or null
  size_t step;
  size_t count;   // of those that lie within y
  bool has_last;  // whether that is all 9 - r
};

// Returns whether all of it was finite.
bool transform_outputs(const float* sums, size_t point_step, size_t channels, const float* bias,
                       Bounds bounds, const Outputs& outputs);

}  // namespace onnxlet::toom_cook
