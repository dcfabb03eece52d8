// The base of operators whose output is their input, read with other strides.
#pragma once

#include "kernels/movement/strided_copy.h"
#include "ops/op.h"

namespace onnxlet {

// The elements of `box` in row-major order, which lie at these strides from element `first`.
struct StridedView {
  Shape box;
  Shape strides;
  int64_t first = 0;
};

class StridedOp : public Op {
 public:
  void run(RunCall& call) final;

  // What the output has of input 0, as the last `reshape` left it.
  const StridedView& view() const { return view_; }

 protected:
  // The output has this shape, and the elements of `box` in row-major order. They lie at these
  // strides from element `first` of input 0. Where that moves nothing, the output is a view.
  void declare(ReshapeCall& call, const Shape& shape, const Shape& box, const Shape& strides,
               int64_t first = 0);

 private:
  StridedView view_;
  StridedCopy copy_;
};

}  // namespace onnxlet
