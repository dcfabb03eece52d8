// Winograd's F(4x4, 3x3) on integers: a quarter of the multiplications, and the same sums.
#pragma once

#include "kernels/int8/integer_epilogue.h"
#include "kernels/int8/integer_image.h"
#include "kernels/int8/integer_weights.h"

namespace onnxlet {

// Whether the method is exact on these weights, whatever the input, and can be the quickest. They
// are Pairs, and those of a whole 3x3 convolution without strides or dilations.
bool suits_winograd(const IntegerWeights& weights);

// Whether there are enough outputs to repay transforming the weights, which happens in every run.
bool winograd_repays(const Window& window, size_t batch);

void integer_winograd(const IntegerInput& x, const Window& window, const IntegerWeights& weights,
                      const IntegerEpilogue& epilogue, Workspace& workspace);

}  // namespace onnxlet
