// Products and convolutions of int8 and uint8 values with zero points. Sums are exact, modulo 2^32,
// for all values and on every engine. Inputs may be read Buffer::kSlack bytes past their end.
#pragma once

#include <span>

#include "kernels/int8/integer_epilogue.h"
#include "kernels/int8/integer_image.h"
#include "kernels/int8/integer_weights.h"

namespace onnxlet {

// The output is channels-last, and not empty. Depthwise weights are one object for all groups, and
// Quads and Octets are for a single group.
// Returns the name of the method.
const char* integer_conv(const IntegerInput& x, const Window& window,
                         std::span<const IntegerWeights> groups, const IntegerEpilogue& epilogue,
                         Workspace& workspace);

inline const char* integer_gemm(const IntegerInput& a, const IntegerWeights& b,
                                const IntegerEpilogue& epilogue, Workspace& workspace) {
  return integer_conv(a, {}, {&b, 1}, epilogue, workspace);
}

}  // namespace onnxlet
