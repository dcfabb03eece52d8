// onnxruntime's layer normalizations of a sum. They are lowered, so that the additions can join the
// epilogue of the product before them.
#include "ops/lowering.h"

namespace onnxlet {
namespace {

Node& add_normalization(NodeReader& node, Graph& graph, std::string_view op, Edge* x, Edge* scale,
                        Edge* bias) {
  Node& normalization = graph.add_node(node.node(), op, {x, scale});
  if (bias) normalization.set_input(2, bias);
  return normalization.set_real("epsilon", node.real("epsilon", 1e-12F));
}

// The 16-bit float type that an input is known to have, as a constant scale is, or Undefined.
DType half_type(const NodeReader& node) {
  for (const Edge* input : node.node().inputs()) {
    if (input && is_in(input->type, kHalves)) return input->type;
  }
  return DType::Undefined;
}

// Inputs: x, skip, scale, the normalization's bias if it is centered, and x's bias.
// Outputs: y, the mean, the inverse of the standard deviation, and the sum.
Edges lower_skip(NodeReader& node, Graph& graph) {
  Lowering x(node, graph);
  const bool is_centered = node.node().is("com.microsoft.SkipLayerNormalization");
  // The sum may be too large for a half where its normalization is not.
  const DType half = half_type(node);
  const auto cast = [&](std::string_view op, Edge* edge, DType type) {
    if (half == DType::Undefined || !edge) return edge;
    return x.add(op, {edge}).set_integer("to", static_cast<int64_t>(type)).output();
  };
  const auto input = [&](size_t index) { return cast("Cast", node.input(index), DType::Float32); };
  const auto output = [&](Edge* edge) { return cast("onnxlet.Narrow", edge, half); };

  Edge* sum = input(0);
  if (Edge* bias = input(is_centered ? 4 : 3)) sum = x.apply("Add", {sum, bias});
  sum = x.apply("Add", {sum, input(1)});
  Node& normalization = add_normalization(
      node, graph, is_centered ? "LayerNormalization" : "SimplifiedLayerNormalization", sum,
      input(2), is_centered ? input(3) : nullptr);
  const bool has_statistics = node.has_output(1) || node.has_output(2);
  Edge* mean = has_statistics && is_centered ? graph.add_output(normalization) : nullptr;
  Edge* inverse_deviation = has_statistics ? graph.add_output(normalization) : nullptr;
  return {output(normalization.output()), mean, inverse_deviation, output(sum)};
}

// Outputs: y, the number of tokens that the mask leaves in each sequence, and the sum.
// In the quantized form the five weights are bytes. Their scales follow the mask, and then their
// zero points.
Edges lower_embed(NodeReader& node, Graph& graph) {
  enum Input : uint8_t { Ids, SegmentIds, Words, Places, Segments, Scale, Bias, Mask, PlaceIds };
  constexpr size_t kToScale = Mask + 1 - Words;
  constexpr size_t kToZero = kToScale + 5;
  const bool is_quantized = node.node().is("com.microsoft.QEmbedLayerNormalization");
  Lowering x(node, graph);
  require(node.has_input(SegmentIds) == node.has_input(Segments),
          "segment_ids and segment_embedding must be given together");
  node.ignore("mask_index_type");
  // Only the rows that are picked from a table are dequantized.
  const auto real = [&](Input weight, Edge* part) {
    if (!is_quantized) return part;
    return x.apply("DequantizeLinear", {part, x.needed(weight + kToScale), x[weight + kToZero]});
  };
  const auto rows = [&](Input table, Input ids) {
    return real(table, x.apply("Gather", {x.needed(table), x[ids]}));
  };

  Edge* places = nullptr;
  if (!is_quantized && x[PlaceIds]) {
    places = rows(Places, PlaceIds);
  } else {
    Edge* length = x.add("Shape", {x[Ids]}).set_integer("start", 1).output();
    places = real(Places, x.apply("Slice", {x.needed(Places), x.list({0}), length}));
  }
  Edge* sum = x.apply("Add", {rows(Words, Ids), places});
  if (x[Segments]) sum = x.apply("Add", {sum, rows(Segments, SegmentIds)});
  Edge* scale = real(Scale, x.needed(Scale));
  Edge* bias = real(Bias, x.needed(Bias));
  const Node& normalization =
      add_normalization(node, graph, "LayerNormalization", sum, scale, bias);
  // Without a mask, the counts are zero.
  Edge* mask = x[Mask] ? x[Mask] : x.apply("Sub", {x[Ids], x[Ids]});
  Node& counts = x.add("ReduceSum", {mask, x.list({1})});
  return {normalization.output(), counts.set_integer("keepdims", 0).output(), sum};
}

constexpr OpRow kRows[] = {
    {"com.microsoft.EmbedLayerNormalization", {1}, {1, 9, 3}, types(DType::Int32), lower_embed},
    {"com.microsoft.QEmbedLayerNormalization", {1}, {1, 18, 2}, types(DType::Int32), lower_embed},
    {"com.microsoft.SkipLayerNormalization", {1}, {3, 5, 4}, kFloats, lower_skip},
    {"com.microsoft.SkipSimplifiedLayerNormalization", {1}, {3, 4, 4}, kFloats, lower_skip},
};

}  // namespace

OpRows skip_normalization_ops() { return kRows; }

}  // namespace onnxlet
