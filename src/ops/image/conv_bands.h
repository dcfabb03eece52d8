// A convolution of a picture whose channels lie in several tensors. It joins one band of rows at a
// time, so the whole picture is never made.
#pragma once

#include <span>

#include "core/tensor.h"
#include "ops/image/conv_transpose.h"

namespace onnxlet {

// Whether the output may lie where one of the parts does: no row is written before it is read.
bool may_overwrite_part(const Window& window);

// `whole` is no transposed convolution, and lacks its input. Returns the name of the method.
const char* convolve_in_bands(const PhasedFilter& filter, const Convolution& whole,
                              std::span<const Tensor> parts, Workspace& workspace);

}  // namespace onnxlet
