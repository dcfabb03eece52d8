// onnxruntime's layer normalizations of a sum. They are lowered, so that the additions can join the
// epilogue of the product before them.
#include "ops/op.h"

namespace onnxlet {
namespace {

Edge* add(NodeReader& node, Graph& graph, std::string_view op,
          std::initializer_list<Edge*> inputs) {
  return graph.add_node(node.node(), op, inputs).output();
}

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
std::vector<Edge*> lower_skip(NodeReader& node, Graph& graph) {
  const bool is_centered = node.node().is("com.microsoft.SkipLayerNormalization");
  // The sum may be too large for a half where its normalization is not.
  const DType half = half_type(node);
  const auto cast = [&](std::string_view op, Edge* edge, DType type) {
    if (half == DType::Undefined || !edge) return edge;
    return graph.add_node(node.node(), op, {edge})
        .set_integer("to", static_cast<int64_t>(type))
        .output();
  };
  const auto input = [&](size_t index) { return cast("Cast", node.input(index), DType::Float32); };
  const auto output = [&](Edge* edge) { return cast("onnxlet.Narrow", edge, half); };

  Edge* sum = input(0);
  if (Edge* bias = input(is_centered ? 4 : 3)) sum = add(node, graph, "Add", {sum, bias});
  sum = add(node, graph, "Add", {sum, input(1)});
  Node& normalization = add_normalization(
      node, graph, is_centered ? "LayerNormalization" : "SimplifiedLayerNormalization", sum,
      input(2), is_centered ? input(3) : nullptr);
  const bool has_statistics = node.has_output(1) || node.has_output(2);
  Edge* mean = has_statistics && is_centered ? graph.add_output(normalization) : nullptr;
  Edge* inverse_deviation = has_statistics ? graph.add_output(normalization) : nullptr;
  return {output(normalization.output()), mean, inverse_deviation, output(sum)};
}

// Outputs: y, the number of tokens that the mask leaves in each sequence, and the sum.
std::vector<Edge*> lower_embed(NodeReader& node, Graph& graph) {
  enum Input : uint8_t { Ids, SegmentIds, Words, Places, Segments, Scale, Bias, Mask, PlaceIds };
  for (const Input needed : {Words, Places, Scale, Bias}) {
    require(node.has_input(needed), "input {} is missing", +needed);
  }
  require(node.has_input(SegmentIds) == node.has_input(Segments),
          "segment_ids and segment_embedding must be given together");
  node.ignore("mask_index_type");
  const auto list_of = [&](int64_t value) {
    return graph.add_constant(Tensor::from_ints({&value, 1}));
  };

  Edge* ids = node.input(Ids);
  Edge* places = nullptr;
  if (node.has_input(PlaceIds)) {
    places = add(node, graph, "Gather", {node.input(Places), node.input(PlaceIds)});
  } else {
    Edge* length = graph.add_node(node.node(), "Shape", {ids}).set_integer("start", 1).output();
    places = add(node, graph, "Slice", {node.input(Places), list_of(0), length});
  }
  Edge* sum = add(node, graph, "Gather", {node.input(Words), ids});
  sum = add(node, graph, "Add", {sum, places});
  if (node.has_input(Segments)) {
    Edge* segments = add(node, graph, "Gather", {node.input(Segments), node.input(SegmentIds)});
    sum = add(node, graph, "Add", {sum, segments});
  }
  const Node& normalization = add_normalization(node, graph, "LayerNormalization", sum,
                                                node.input(Scale), node.input(Bias));
  // Without a mask, the counts are zero.
  Edge* mask = node.has_input(Mask) ? node.input(Mask) : add(node, graph, "Sub", {ids, ids});
  Node& counts = graph.add_node(node.node(), "ReduceSum", {mask, list_of(1)});
  return {normalization.output(), counts.set_integer("keepdims", 0).output(), sum};
}

constexpr OpRow kRows[] = {
    {"com.microsoft.EmbedLayerNormalization", {1}, {1, 9, 3}, types(DType::Int32), lower_embed},
    {"com.microsoft.SkipLayerNormalization", {1}, {3, 5, 4}, kFloats, lower_skip},
    {"com.microsoft.SkipSimplifiedLayerNormalization", {1}, {3, 4, 4}, kFloats, lower_skip},
};

}  // namespace

OpRows contrib_normalization_ops() { return kRows; }

}  // namespace onnxlet
