// Weighted sums of neighbours: the arithmetic of Resize, GridSample, RoiAlign and DeformConv.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/workspace.h"

namespace onnxlet {

// Output o is the sum over the taps t of weights[t * outputs + o] times the input at
// places[t * outputs + o]. A tap of weight 0 adds 0, whatever it reads. The number of taps is even.
// Without taps, the axis stays as it is.
struct AxisFilter {
  size_t inputs = 1;
  size_t outputs = 1;
  size_t taps = 0;
  const int32_t* places = nullptr;
  const float* weights = nullptr;
};

// Filters the middle axes of [outer, rows, columns, inner], which is not empty. The places of one
// output of `rows` lie within `taps` adjacent rows.
void resample(size_t outer, const AxisFilter& rows, const AxisFilter& columns, size_t inner,
              const float* source, float* target, Workspace& workspace);

// How a coordinate of a grid, from -1 to 1, becomes a place along an axis of a picture.
struct GridAxis {
  int32_t length;
  float half_span;  // the places from -1 to 0
  float low;        // places are clamped to these, which lie at most 1 outside the axis
  float high;
};

// Fills the tables of an AxisFilter with four taps that samples a picture linearly at `count` pairs
// of x and y, at least four. What lies outside reads as 0.
void bilinear_taps(GridAxis rows, GridAxis columns, const float* grid, size_t count,
                   int32_t* places, float* weights);

// To the nearest whole number from `low` to `high`, ties to even. NaN stays.
void round_within(float low, float high, float* values, size_t count);

}  // namespace onnxlet
