// Toom and Cook's method along the width, on integers: less than half of the multiplications, and
// the same sums.
#pragma once

#include "kernels/int8/integer_epilogue.h"
#include "kernels/int8/integer_image.h"
#include "kernels/int8/integer_weights.h"

namespace onnxlet {

// Whether the method is exact on these weights, whatever the input, and can be the quickest. They
// are Pairs, and those of a whole convolution without a stride along the width.
bool suits_toom_cook(const IntegerWeights& weights, size_t kernel_width);

// Whether the window has enough neighbouring outputs to repay transforming the weights, which
// happens in every run.
bool toom_cook_repays(const Window& window, size_t batch);

void integer_toom_cook(const IntegerInput& x, const Window& window, const IntegerWeights& weights,
                       const IntegerEpilogue& epilogue, Workspace& workspace);

}  // namespace onnxlet
