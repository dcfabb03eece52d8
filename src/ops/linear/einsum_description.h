// What Einsum means, whichever device runs it.
#pragma once

#include <cmath>

#include "ops/linear/contraction.h"
#include "ops/op.h"

namespace onnxlet {

class EinsumDescription : public Op {
 public:
  void reshape(ReshapeCall& call) override {
    call.require_same_type(0, 1);
    std::vector<Shape> shapes(call.input_count());
    for (size_t i = 0; i < shapes.size(); ++i) shapes[i] = call.shape(i);
    call.declare(0, call.type(0), contraction_.plan(shapes));
  }

  std::optional<double> steps_per_result(const InferCall& call) const override {
    // Between three operands, a partial product may be larger than any of them and the result.
    return call.input_count() > 2 ? std::optional<double>(INFINITY) : std::nullopt;
  }

 protected:
  explicit EinsumDescription(NodeReader& node) : contraction_(node.text("equation")) {
    require(contraction_.operand_count() == node.input_count(),
            "the equation has {} terms, but there are {} inputs", contraction_.operand_count(),
            node.input_count());
  }

  Contraction contraction_;
};

}  // namespace onnxlet
