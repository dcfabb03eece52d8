// Weighted sums of neighbours: the arithmetic of Resize, GridSample, RoiAlign and DeformConv.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/workspace.h"

namespace onnxlet {

// Output o is the sum over the taps t of weights[t * outputs + o] times the input at
// places[t * outputs + o]. A tap of weight 0 adds 0, whatever it reads. The number of taps is even.
// Without taps, the axis stays as it is.
struct Filter {
  size_t inputs = 1;
  size_t outputs = 1;
  size_t taps = 0;
  const int32_t* places = nullptr;
  const float* weights = nullptr;
};

// Filters the middle axes of [outer, rows, columns, inner], which is not empty. The places of one
// output of `rows` lie within `taps` adjacent rows.
void resample(size_t outer, const Filter& rows, const Filter& columns, size_t inner,
              const float* source, float* target, Workspace& workspace);

// To the nearest whole number from `low` to `high`, ties to even. NaN stays.
void round_within(float low, float high, float* values, size_t count);

}  // namespace onnxlet
