// Einsum.
#include <cmath>

#include "ops/linear/contraction.h"
#include "ops/op.h"

namespace onnxlet {
namespace {

class Einsum final : public Op {
 public:
  explicit Einsum(NodeReader& node) : contraction_(node.text("equation")) {
    require(contraction_.operand_count() == node.input_count(),
            "the equation has {} terms, but there are {} inputs", contraction_.operand_count(),
            node.input_count());
  }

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

  void run(RunCall& call) override {
    // The declared output's memory goes back to the pool, for the last product to take.
    call.set_output(0, {});
    std::vector<Tensor> operands(call.input_count());
    for (size_t i = 0; i < operands.size(); ++i) operands[i] = call.input(i);
    call.set_output(0, contraction_(call, operands));
  }

 private:
  Contraction contraction_;
};

constexpr OpRow kRows[] = {
    {"Einsum", {12}, {1, kOpen}, kNumbers, make<Einsum>, kHalfAsFloat | kWidens},
};

}  // namespace

OpRows einsum_ops() { return kRows; }

}  // namespace onnxlet
