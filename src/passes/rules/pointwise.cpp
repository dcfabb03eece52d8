// A 1x1 convolution is linear and mixes only channels. So two of them are one, and it can change
// places with an operator that only averages pixels, to run where there are fewer.
#include "passes/rules/rules.h"

namespace onnxlet {
namespace {

enum Input : uint8_t { kWeights = 1, kBias, kResidual };

// Whether it is a channels-last 1x1 convolution with constant weights, and no epilogue but a bias.
bool is_pointwise(const Node* node) {
  if (!is_one_of(node, "onnxlet.Conv") || node->layout != Layout::ChannelsLast) return false;
  const Edge* weights = node->input(kWeights);
  const Edge* bias = node->input(kBias);
  return !node->activation && !node->input(kResidual) && is_constant(weights) &&
         is_float(weights) && rank_of(weights) == rank_of(node->output()) &&
         count_of(weights) > 0 && is_filled_with(dims_of(weights).slice(2), 1) &&
         (!bias || (is_constant(bias) && is_vector(bias, dim_of(weights, 0)))) &&
         node->integer("group", 1) == 1 && is_unpadded(*node) &&
         is_filled_with(Shape(node->integers("strides")), 1);
}

int64_t input_channels(const Node& conv) { return dim_of(conv.input(kWeights), 1); }
int64_t output_channels(const Node& conv) { return dim_of(conv.input(kWeights), 0); }

// Replaces second(first(x)) with first(second(x)).
bool exchange(Rewriter& rewriter, const Node& first, Node& second) {
  Node& earlier = rewriter.copy(second);
  earlier.set_input(0, first.input(0));
  Node& later = rewriter.copy(first);
  later.set_input(0, earlier.output());
  return rewriter.replace(second, later.output());
}

bool merge(Rewriter& rewriter, const Node& first, Node& second) {
  const int64_t inputs = input_channels(first);
  const int64_t middle = output_channels(first);
  const int64_t outputs = output_channels(second);
  if (middle != input_channels(second) || inputs * outputs > middle * (inputs + outputs)) {
    return false;
  }
  Edge* outer = rewriter.reshaped(second.input(kWeights), {outputs, middle});
  Edge* inner = rewriter.reshaped(first.input(kWeights), {middle, inputs});
  Shape shape = dims_of(second.input(kWeights));
  shape[1] = inputs;
  Edge* weights = rewriter.reshaped(rewriter.emit("MatMul", {outer, inner}), shape);
  rewriter.set_input(second, kWeights, weights);
  if (first.input(kBias)) {
    Edge* bias = rewriter.emit("MatMul", {outer, first.input(kBias)});
    if (second.input(kBias)) bias = rewriter.emit("Add", {bias, second.input(kBias)});
    rewriter.set_input(second, kBias, bias);
  }
  rewriter.set_input(second, 0, first.input(0));
  return true;
}

// Whether it is a pool that leaves fewer pixels, each a mean in which padding has no part.
bool shrinks_by_averaging(const Node& node) {
  if (!has_channels_last(node)) return false;
  if (node.is("GlobalAveragePool")) return true;
  return node.is("AveragePool") && is_unpadded(node) &&
         !is_filled_with(Shape(node.integers("strides")), 1);
}

// Whether it is a Resize that adds pixels, each a weighted mean of given ones.
bool enlarges_by_averaging(const Node* resize) {
  if (!resize || resize->find("axes") ||
      resize->text("coordinate_transformation_mode", "") == "tf_crop_and_resize") {
    return false;
  }
  const Edge* scales = resize->input(resize->opset < 11 ? 1 : 2);
  if (!is_vector(scales, rank_of(resize->output())) || !scales->known()) return false;
  const auto factors = scales->known()->elements<float>();
  float growth = 1;
  for (const float factor : factors) growth *= factor;
  return factors.back() == 1 && growth >= 2;
}

}  // namespace

bool reorder_pointwise(Rewriter& rewriter, Node& node) {
  if (shrinks_by_averaging(node)) {
    const Node* conv = made_only_by(node.input(0), "onnxlet.Conv");
    return is_pointwise(conv) && exchange(rewriter, *conv, node);
  }
  if (!is_pointwise(&node)) return false;
  const Node* conv = made_only_by(node.input(0), "onnxlet.Conv");
  if (is_pointwise(conv)) return merge(rewriter, *conv, node);
  const Node* resize = made_only_by(node.input(0), "Resize Upsample");
  return enlarges_by_averaging(resize) && output_channels(node) <= 2 * input_channels(node) &&
         exchange(rewriter, *resize, node);
}

}  // namespace onnxlet
