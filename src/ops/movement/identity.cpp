// Identity, and its likes in onnxruntime: the copies between devices that it leaves in the models
// that it saves, and the operator of its examples.
#include "ops/lowering.h"

namespace onnxlet {
namespace {

class Identity final : public Op {
 public:
  explicit Identity(NodeReader& /*node*/) {}

  void run(RunCall& call) override { call.set_output(0, call.take(0)); }
};

Edges lower_copy(NodeReader& node, Graph& graph) {
  Lowering x(node, graph);
  return {x.apply("Identity", {x[0]})};
}

constexpr OpRow kRows[] = {
    {"Identity", {1}, {1, 1}, kAnyType, make<Identity>, kAnyValue | kKeepsShape | kLinearTime},
    {"MemcpyFromHost", {1}, {1, 1}, kAnyType, lower_copy},
    {"MemcpyToHost", {1}, {1, 1}, kAnyType, lower_copy},
    {"com.microsoft.SampleOp", {1}, {1, 1}, kAnyType, lower_copy},
};

}  // namespace

OpRows identity_ops() { return kRows; }

}  // namespace onnxlet
