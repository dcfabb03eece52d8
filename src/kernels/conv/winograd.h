// 3x3 convolution by Winograd's F(4x4, 3x3): a tile of 16 outputs takes 36 products, not 144.
#pragma once

#include "kernels/conv/convolution.h"

namespace onnxlet {

// In multiply-adds of the direct method. Infinite where the method does not apply.
double winograd_cost(const Convolution& convolution);

// The transforms spread an infinity or a NaN over its whole tile. So where one turns up, this
// returns false and the outputs have to be computed again, directly.
bool convolve_by_winograd(const Convolution& convolution, Workspace& workspace);

}  // namespace onnxlet
