// What the operators that scatter updates have read from their node, whichever device runs them.
#pragma once

#include "ops/movement/axis_op.h"

namespace onnxlet {

class ScatterDescription : public AxisOp {
 public:
  // How an update meets the element in its place. Updates apply in their order.
  enum class Reduction : uint8_t { None, Add, Mul, Max, Min };

  Reduction reduction() const { return reduction_; }
  // Whether TensorScatter goes on at the start of a cache once it reaches the end.
  bool wraps() const { return wraps_; }

 protected:
  explicit ScatterDescription(int64_t axis) : AxisOp(axis) {}

  Reduction reduction_ = Reduction::None;
  bool wraps_ = false;
};

}  // namespace onnxlet
