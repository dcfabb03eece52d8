// onnxruntime's FusedGemm, lowered to a Gemm and an activation.
#include "ops/linear/matmul_description.h"

namespace onnxlet {
namespace {

// The activation names an operator, whose attributes the node has with a prefix.
std::vector<Edge*> lower_fused_gemm(NodeReader& node, Graph& graph) {
  enum Function : uint8_t {
    None,
    Selu,
    HardSigmoid,
    ScaledTanh,
    ParametricSoftplus,
    LeakyRelu,
    Elu,
    Celu,
    ThresholdedRelu
  };
  const auto function = node.choice<Function>(
      "activation",
      "|Selu|HardSigmoid|ScaledTanh|ParametricSoftplus|LeakyRelu|Elu|Celu|ThresholdedRelu"
      "|Relu|Sigmoid|Softplus|Softsign|Tanh");
  Node& gemm = graph.add_node(node.node(), "Gemm", {node.input(0), node.input(1), node.input(2)});
  for (const char* name : {"transA", "transB"}) gemm.set_integer(name, node.integer(name, 0));
  for (const char* name : {"alpha", "beta"}) gemm.set_real(name, node.real(name, 1));
  Node& last = function == None
                   ? gemm
                   : graph.add_node(node.node(), node.text("activation"), {gemm.output()});
  const auto pass = [&](const char* name, bool applies) {
    node.ignore(name);
    if (applies && node.has(name)) last.set_real(name + sizeof "activation", node.real(name));
  };
  pass("activation_alpha", function != None && function <= ThresholdedRelu);
  pass("activation_beta", function >= HardSigmoid && function <= ParametricSoftplus);
  pass("activation_gamma", function == Selu);
  return {last.output()};
}

constexpr OpRow kRows[] = {
    {"com.microsoft.FusedGemm", {1}, {2, 3}, MatMulDescription::kTypes, lower_fused_gemm},
};

}  // namespace

OpRows fused_gemm_ops() { return kRows; }

}  // namespace onnxlet
