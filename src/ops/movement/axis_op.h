// The base of operators that work along one axis, which it tells to any device's kernel.
#pragma once

#include "ops/op.h"

namespace onnxlet {

class AxisOp : public Op {
 public:
  // Counted from the front. Throws if an input of this rank lacks it.
  size_t axis_in(size_t rank) const { return resolve_axis(axis_, rank); }

 protected:
  explicit AxisOp(int64_t axis) : axis_(axis) {}

  int64_t axis_;
};

}  // namespace onnxlet
