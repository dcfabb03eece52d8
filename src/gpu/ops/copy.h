// Strided copies, for the operators that are one and for those that need one on the way.
#pragma once

#include "gpu/call.h"

namespace onnxlet::gpu {

// Where the elements of a box lie in a tensor.
struct Strided {
  const DeviceTensor& tensor;
  Shape strides;  // those of a source may be zero or negative
  int64_t first = 0;
};

// Copies bits, so both have one type. They may not share a buffer.
void copy_box(EncodeCall& call, const Shape& box, const Strided& source, const Strided& target);

// A temporary whose axis i is axis order[i] of `x`.
DeviceTensor transpose(EncodeCall& call, const DeviceTensor& x, const Shape& order);

}  // namespace onnxlet::gpu
