// onnxruntime's variants of operators that the standard has too, lowered to those. Most are from
// before the standard had them, and exporters write them for old opsets.
#include "ops/lowering.h"

namespace onnxlet {
namespace {

// To the operator of the same name, as it is at this opset.
template <int Opset>
Edges lower_namesake(NodeReader& node, Graph& graph) {
  Lowering x(node, graph);
  const std::string_view name = std::string_view(node.node().op).substr(sizeof "com.microsoft");
  Node& standard = x.add_with_attributes(name, {x[0], x[1]});
  standard.opset = Opset;
  return {standard.output()};
}

Edges lower_expand_dims(NodeReader& node, Graph& graph) {
  Lowering x(node, graph);
  return {x.apply("Unsqueeze", {x[0], x.cast(x[1], DType::Int64)})};
}

Edges lower_range(NodeReader& node, Graph& graph) {
  Lowering x(node, graph);
  return {x.apply("Range", {x[0], x[1], x[2] ? x[2] : x.cast_back(x.scalar(1))})};
}

// The pads may be a matrix of one row.
Edges lower_pad(NodeReader& node, Graph& graph) {
  Lowering x(node, graph);
  Edge* pads = x.apply("Reshape", {x[1], x.list({-1})});
  return {x.add_with_attributes("Pad", {x[0], pads, x[2]}).output()};
}

// It lacks the standard's second output, the places where the values first occur.
Edges lower_unique(NodeReader& node, Graph& graph) {
  Lowering x(node, graph);
  const Edges& all = x.add("Unique", {x[0]}, 4).set_integer("sorted", 0).outputs;
  return {all[0], all[2], all[3]};
}

Edges lower_transpose_matmul(NodeReader& node, Graph& graph) {
  Lowering x(node, graph);
  return {x.add_with_attributes("com.microsoft.FusedMatMul", {x[0], x[1]}).output()};
}

Edges lower_integer_matmul(NodeReader& node, Graph& graph) {
  Lowering x(node, graph);
  return {x.apply("MatMul", {x.cast(x[0], DType::Int32), x.cast(x[1], DType::Int32)})};
}

Edges lower_max_pool(NodeReader& node, Graph& graph) {
  Lowering x(node, graph);
  Node& pool = x.add_with_attributes("MaxPool", {x[0]});
  pool.layout = Layout::ChannelsLast;
  return {pool.output()};
}

// The pads of a ConvTranspose crop its output, as the negative ones of a Pad do.
Edges lower_conv_transpose(NodeReader& node, Graph& graph) {
  Lowering x(node, graph);
  Edge* y = x.add_with_attributes("ConvTranspose", {x[0], x[1]}).output();
  Edge* rank = x.apply("Size", {x.apply("Shape", {x[1]})});
  Edge* first = x.apply("Sub", {x.list({2}), rank});
  Edge* spatial_axes = x.apply("Range", {first, x.list({0}), x.list({1})});
  if (!node.text("auto_pad", "").starts_with("SAME")) {
    y = x.apply("Pad", {y, x.apply("Neg", {x.needed(2)}), nullptr, spatial_axes});
  }
  return {x[3] ? x.apply("Add", {y, x.apply("Unsqueeze", {x[3], spatial_axes})}) : y};
}

constexpr OpRow kRows[] = {
    {"com.microsoft.ConvTransposeWithDynamicPads", {1}, {2, 4}, kFloats, lower_conv_transpose},
    {"com.microsoft.ExpandDims", {1}, {2, 2}, kAnyType, lower_expand_dims},
    {"com.microsoft.GatherND", {1}, {2, 2}, kAnyType, lower_namesake<11>},
    {"com.microsoft.GridSample", {1}, {2, 2}, kFloats, lower_namesake<16>},
    {"com.microsoft.MatMulInteger16", {1}, {2, 2}, types(DType::Int16), lower_integer_matmul},
    {"com.microsoft.NhwcMaxPool", {1}, {1, 1}, kBytes, lower_max_pool},
    {"com.microsoft.Pad", {1}, {2, 3}, kAnyType, lower_pad},
    {"com.microsoft.Range", {1}, {2, 3}, kFloats | kSigned, lower_range},
    {"com.microsoft.TransposeMatMul", {1}, {2, 2}, kFloats, lower_transpose_matmul},
    {"com.microsoft.Trilu", {1}, {1, 2}, kAnyType, lower_namesake<14>},
    {"com.microsoft.Unique", {1}, {1, 1, 3}, kNumbers | kBool | kString, lower_unique},
};

}  // namespace

OpRows contrib_variants_ops() { return kRows; }

}  // namespace onnxlet
