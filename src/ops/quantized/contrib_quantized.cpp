// onnxruntime's quantized operators, lowered. Products become onnxlet.QuantizedMatMul. The others
// become float operators between DequantizeLinear and QuantizeLinear, which passes fuse as they do
// in any model.
#include "ops/lowering.h"
#include "ops/quantized/integer_product.h"

namespace onnxlet {
namespace {

// The operator whose name follows "QLinear", with the node's attributes.
Node& add_float_form(Lowering& x, const NodeReader& node, std::initializer_list<Edge*> inputs) {
  return x.add_with_attributes(
      std::string_view(node.node().op).substr(sizeof "com.microsoft.QLinear" - 1), inputs);
}

// Of the input at `index`, which its scale and its zero point follow.
Edge* dequantized(Lowering& x, size_t index) {
  return x.apply("DequantizeLinear", {x.needed(index), x.needed(index + 1), x[index + 2]});
}

// With the scale at `index`. Without a zero point the type is that of the first input.
Edges quantized(Lowering& x, Edge* real, size_t index) {
  Edge* zero = x[index + 1] ? x[index + 1] : x.cast_back(x.scalar(0));
  return {x.apply("QuantizeLinear", {real, x.needed(index), zero})};
}

constexpr char kProduct[] = "onnxlet.QuantizedMatMul";

Edges lower_to_float(NodeReader& node, Graph& graph) {
  Lowering x(node, graph);
  return {x.add(kProduct, {x[0], x[1], x[4], x[5], x[2], nullptr, nullptr, x[3], nullptr, x[6]})
              .output()};
}

Edges lower_dynamic(NodeReader& node, Graph& graph) {
  Lowering x(node, graph);
  const Edges& a = x.add("DynamicQuantizeLinear", {x[0]}, 3).outputs;
  return {x.add(kProduct, {a[0], x[1], a[2], x[3], a[1], nullptr, nullptr, x[2], nullptr, x[4]})
              .output()};
}

Edges lower_gemm(NodeReader& node, Graph& graph) {
  Lowering x(node, graph);
  require(node.has_input(7) == node.has_input(8), "y_scale and y_zero_point go together");
  // Where it moves nothing, the Transpose still refuses what is not a matrix.
  const auto matrix = [&](size_t index, const char* attribute) {
    const int64_t turns = node.flag(attribute) ? 1 : 0;
    return x.add("Transpose", {x.needed(index)})
        .set_integers("perm", Shape{turns, 1 - turns})
        .output();
  };
  Edge* a = matrix(0, "transA");
  Edge* b = matrix(3, "transB");
  Edge* scale = x.add("Mul", {x.needed(1), x.scalar(node.real("alpha", 1))}).output();
  return {x.add(kProduct, {a, b, x[2], x[5], scale, x[7], x[8], x.needed(4), x[6]}).output()};
}

Edges lower_quantizer(NodeReader& node, Graph& graph) {
  Lowering x(node, graph);
  Node& standard =
      x.add(std::string_view(node.node().op).substr(sizeof "com.microsoft"), {x[0], x[1], x[2]});
  return {standard.set_integer("axis", node.integer("axis", 1)).output()};
}

Edges lower_unary(NodeReader& node, Graph& graph) {
  Lowering x(node, graph);
  Node& real = add_float_form(x, node, {dequantized(x, 0)});
  real.opset = 13;
  if (real.is("Softmax")) {
    real.opset = node.integer("opset") < 13 ? 11 : 13;
    real.set_integer("axis", node.integer("axis", -1)).erase("opset");
  } else if (real.op.ends_with("Pool")) {
    if (node.flag("channels_last")) real.layout = Layout::ChannelsLast;
    real.erase("channels_last");
  }
  return quantized(x, real.output(), 3);
}

Edges lower_binary(NodeReader& node, Graph& graph) {
  Lowering x(node, graph);
  return quantized(x, add_float_form(x, node, {dequantized(x, 0), dequantized(x, 3)}).output(), 6);
}

Edges lower_where(NodeReader& node, Graph& graph) {
  Lowering x(node, graph);
  return quantized(
      x, add_float_form(x, node, {x[0], dequantized(x, 1), dequantized(x, 4)}).output(), 7);
}

Edges lower_concat(NodeReader& node, Graph& graph) {
  Lowering x(node, graph);
  Node& real = add_float_form(x, node, {});
  for (size_t i = 2; i < node.input_count(); i += 3) {
    x.needed(i + 2);
    real.set_input(i / 3, dequantized(x, i));
  }
  return quantized(x, real.output(), 0);
}

constexpr OpRow kRows[] = {
    {"com.microsoft.DequantizeLinear", {1}, {2, 3}, kIntegers | kPackedIntegers, lower_quantizer},
    {"com.microsoft.DynamicQuantizeMatMul", {1}, {3, 5}, types(DType::Float32), lower_dynamic},
    {"com.microsoft.MatMulIntegerToFloat", {1}, {4, 7}, kBytes, lower_to_float},
    {"com.microsoft.QGemm", {1}, {2, 9}, kBytes, lower_gemm},
    {"com.microsoft.QLinearAdd", {1}, {2, 8}, kBytes, lower_binary},
    {"com.microsoft.QLinearAveragePool", {1}, {2, 5}, kBytes, lower_unary},
    {"com.microsoft.QLinearConcat", {1}, {5, kOpen}, types(DType::Float32), lower_concat},
    {"com.microsoft.QLinearGlobalAveragePool", {1}, {5, 5}, kBytes, lower_unary},
    {"com.microsoft.QLinearLeakyRelu", {1}, {2, 5}, kBytes, lower_unary},
    {"com.microsoft.QLinearMul", {1}, {2, 8}, kBytes, lower_binary},
    {"com.microsoft.QLinearReduceMean", {1}, {2, 5}, kBytes, lower_unary},
    {"com.microsoft.QLinearSigmoid", {1}, {2, 5}, kBytes, lower_unary},
    {"com.microsoft.QLinearSoftmax", {1}, {2, 5}, kBytes, lower_unary},
    {"com.microsoft.QLinearWhere", {1}, {9, 9}, kBool, lower_where},
    {"com.microsoft.QuantizeLinear",
     {1},
     {2, 3},
     types(DType::Float32, DType::Float16),
     lower_quantizer},
};

}  // namespace

OpRows contrib_quantized_ops() { return kRows; }

}  // namespace onnxlet
