// What CumSum and CumProd mean, whichever device runs them. Input 1 is the axis.
#pragma once

#include "ops/op.h"

namespace onnxlet {

class CumulativeDescription : public Op {
 public:
  void reshape(ReshapeCall& call) override {
    call.require_type(1, kIntegers);
    call.declare(0, call.type(0), call.shape(0));
  }

 protected:
  explicit CumulativeDescription(NodeReader& node)
      : is_exclusive_(node.flag("exclusive")), is_reversed_(node.flag("reverse")) {}

  bool is_exclusive_;
  bool is_reversed_;
};

}  // namespace onnxlet
