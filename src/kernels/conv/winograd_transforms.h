// The three transforms of F(4x4, 3x3), on four channels at a time. Only kernel sources include
// this.
#pragma once

#include "kernels/gemm/microkernel.h"

namespace onnxlet::winograd {

inline constexpr size_t kOutputSide = 4;
inline constexpr size_t kInputSide = 6;
// Of the transformed tile. Each has a matrix product of its own.
inline constexpr size_t kPoints = kInputSide * kInputSide;

// Input channels whose weights are transformed together.
inline constexpr size_t kChunk = 64;

// Floats from one point to the next. The extra cache line keeps the points in different cache sets.
inline constexpr size_t kWeightStep = kChunk * kPanelWidth + 16;

// From [3, 3, tap_step / 8, 8] to one row of points, [6, kChunk, 8], which fits the first-level
// cache.
void transform_weights(const float* panel, size_t tap_step, size_t depth, size_t row,
                       float* target);

// From the channels of 6x6 pixels to one tile's part of [kPoints, tiles, depth].
void transform_inputs(const float* const* pixels, size_t channel, size_t depth, float* target,
                      size_t point_step);

// The part of a tile that lies within y.
struct Outputs {
  float* y;
  const float* residual;  // laid out as y is, or null
  size_t row_step;
  size_t column_step;
  size_t rows;
  size_t columns;
};

struct BandEpilogue {
  size_t channel;
  size_t channels;
  const float* bias;  // of all channels, or null
  Bounds bounds;
};

// From one tile's part of [kPoints, tiles, channels]. Returns whether all of it was finite.
bool transform_outputs(const float* sums, size_t point_step, const Outputs& outputs,
                       const BandEpilogue& epilogue);

}  // namespace onnxlet::winograd
