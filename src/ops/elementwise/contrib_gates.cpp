// The gates that onnxruntime's model builder puts around linear attention and shared experts.
#include "kernels/elementwise/activation.h"
#include "kernels/reduction/normalize.h"
#include "ops/elementwise/elementwise.h"
#include "ops/elementwise/gates_description.h"
#include "ops/lowering.h"

namespace onnxlet {
namespace {

// x + y * gate.
Edges lower_gated_add(NodeReader& node, Graph& graph) {
  Lowering x(node, graph);
  if (x[3]) fail(Code::Unsupported, "gate_weight is not supported");
  return {x.apply("Add", {x[0], x.apply("Mul", {x[1], x[2]})})};
}

// The decay is scale * Softplus(a + bias), whose bias and scale are float32. Beta is Sigmoid(b).
Edges lower_linear_attention_gate(NodeReader& node, Graph& graph) {
  Lowering x(node, graph);
  Edge* step = x.apply("Softplus", {x.apply("Add", {x.cast(x[0], DType::Float32), x[1]})});
  Edge* beta = node.has_output(1) ? x.apply("Sigmoid", {x.needed(3)}) : nullptr;
  return {x.cast_back(x.apply("Mul", {step, x[2]})), beta};
}

// Inputs: x, scale and gate. Each run of as many elements as the scale has is normalized by itself.
class GatedRmsNorm final : public Op, GatedRmsNormDescription {
 public:
  explicit GatedRmsNorm(NodeReader& node) : GatedRmsNormDescription(node) {}

  void reshape(ReshapeCall& call) override {
    const Shape& x = call.shape(0);
    call.require_same_type(0, 1);
    call.require_rank(1, 1);
    call.require_shape(2, x);
    const int64_t length = call.shape(1)[0];
    require(!x.empty() && length > 0 && x.back() % length == 0,
            "the last axis is not a multiple of the scale's length, {}", length);
    call.declare(0, call.type(0), x);
  }

  void run(RunCall& call) override {
    Tensor& output = call.output();
    const size_t length = call.input(1).size();
    const RowNormalization how{call.input(1).data<float>(), nullptr, epsilon_, false};
    Tensor gates = call.temporary(output.type(), output.shape());
    const auto* x = call.input(0).data<float>();
    const auto* raw_gate = call.input(2).data<float>();
    auto* gate = gates.data<float>();
    auto* y = output.data<float>();
    call.workspace().parallel_ranges(
        output.size() / length, kElementsPerTask / length, [&](size_t begin, size_t end, size_t) {
          for (size_t i = begin * length; i < end * length; i += length) {
            normalize_row(how, x + i, y + i, length);
            activate(function_, raw_gate + i, gate + i, length);
          }
        });
    combine(call, BinaryKind::Mul, output, gates, output);
  }
};

constexpr TypeSet kTypes = kHalves | types(DType::Float32);

constexpr OpRow kRows[] = {
    {"com.microsoft.GatedAdd", {1}, {3, 4}, kFloats, lower_gated_add},
    {"com.microsoft.GatedRMSNorm", {1}, {3, 3}, kTypes, make<GatedRmsNorm>, kHalfAsFloat},
    {"com.microsoft.LinearAttentionGate", {1}, {3, 4, 2}, kTypes, lower_linear_attention_gate},
};

}  // namespace

OpRows contrib_gates_ops() { return kRows; }

}  // namespace onnxlet
