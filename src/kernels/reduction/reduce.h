// Reductions of floats along one axis.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/reduction.h"
#include "core/shape.h"
#include "core/workspace.h"

namespace onnxlet {

// Neither takes Product. Long sums are split in halves, so that their error grows with the
// logarithm of their length. x is over-read by up to Buffer::kSlack bytes.
float reduce_row(Reduction reduction, const float* x, size_t count);
void reduce_axis(Reduction reduction, const float* x, float* y, AxisSplit split,
                 Workspace& workspace);

}  // namespace onnxlet
