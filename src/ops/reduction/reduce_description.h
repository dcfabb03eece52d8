// What a Reduce operator computes, whichever device runs it.
#pragma once

#include "core/axes.h"
#include "core/reduction.h"
#include "ops/op.h"

namespace onnxlet {

// What becomes of the reduction's result.
enum class Finish : uint8_t { None, Mean, Root, Log, LogOfExponentials };

class ReduceDescription : public Op {
 public:
  Reduction reduction() const { return reduction_; }
  Finish finish() const { return finish_; }
  // As the last `reshape` left them.
  AxisSet axes() const { return axes_; }

 protected:
  ReduceDescription(Reduction reduction, Finish finish) : reduction_(reduction), finish_(finish) {}

  Reduction reduction_;
  Finish finish_;
  AxisSet axes_ = 0;
};

}  // namespace onnxlet
