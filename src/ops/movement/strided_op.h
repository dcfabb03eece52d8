// The base of operators whose output is their input, read with other strides.
#pragma once

#include "kernels/movement/strided_copy.h"
#include "ops/op.h"

namespace onnxlet {

class StridedOp : public Op {
 public:
  void run(RunCall& call) final;

 protected:
  // The output has this shape, and the elements of `box` in row-major order. They lie at these
  // strides from element `first` of input 0. Where that moves nothing, the output is a view.
  void declare(ReshapeCall& call, const Shape& shape, const Shape& box, const Shape& strides,
               int64_t first = 0);

 private:
  StridedCopy copy_;
  size_t first_byte_ = 0;
};

}  // namespace onnxlet
