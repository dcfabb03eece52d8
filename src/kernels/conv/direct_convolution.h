// Any convolution as a matrix product whose rows are read through a table of pointers.
#pragma once

#include "kernels/conv/convolution.h"

namespace onnxlet {

void convolve_directly(const Convolution& convolution, Workspace& workspace);

}  // namespace onnxlet
