// Convolution with fewer multiplications along the width, or the height if the kernel is longer
// that way, for any kernel, stride and dilation.
#pragma once

#include "kernels/conv/convolution.h"

namespace onnxlet {

// In multiply-adds of the direct method. Infinite where the method does not apply.
double toom_cook_cost(const Convolution& convolution);

// Returns false if a result is not finite, which may then have spread to its neighbours.
bool convolve_by_toom_cook(const Convolution& convolution, Workspace& workspace);

}  // namespace onnxlet
