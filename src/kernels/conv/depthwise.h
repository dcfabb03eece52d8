// Convolution in which each channel has a filter of its own. Lanes are channels.
#pragma once

#include "kernels/conv/convolution.h"

namespace onnxlet {

void convolve_depthwise(const Convolution& convolution, Workspace& workspace);

}  // namespace onnxlet
