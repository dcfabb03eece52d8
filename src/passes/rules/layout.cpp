// Channels-last layout for the operators that work on pictures and signals.
#include "passes/rules/layout.h"

#include <ranges>

#include "passes/rules/rules.h"

namespace onnxlet {
namespace {

// These are so much faster in channels-last layout that it is worth two Transposes.
constexpr char kConvolutions[] = "Conv ConvTranspose ConvInteger QLinearConv onnxlet.QuantizedConv";
// These take the layout that their input has.
constexpr char kEitherLayout[] =
    "MaxPool AveragePool LpPool GlobalAveragePool GlobalMaxPool GlobalLpPool DepthToSpace "
    "SpaceToDepth InstanceNormalization GroupNormalization LRN";

}  // namespace

Shape channels_first_order(size_t rank) {
  Shape order = all_axes(rank - 1);
  order.insert(1, static_cast<int64_t>(rank - 1));
  return order;
}

void mark_convolution_inputs(Graph& graph) {
  for (const auto& edge : graph.edges) edge->scratch = kUnmarked;
  for (const auto& node : graph.nodes | std::views::reverse) {
    if (is_one_of(node.get(), kConvolutions)) node->input(0)->scratch = kFeedsConvolution;
    bool feeds = false;
    for (const Edge* output : node->outputs) feeds |= output && output->scratch != kUnmarked;
    if (!feeds || !(is_layout_neutral(*node) || is_one_of(node.get(), kEitherLayout))) continue;
    for (Edge* input : node->inputs()) {
      if (input) input->scratch = kFeedsConvolution;
    }
  }
}

bool replace_transposed(Rewriter& rewriter, Node& node, Node& moved, const Shape& order) {
  for (size_t i = 0; i < node.outputs.size(); ++i) {
    Edge* old = node.output(i);
    if (!old) continue;
    Edge* y = moved.output(i);
    const Shape dims = dims_of(old).permuted(inverse(order));
    y->type = old->type;
    y->dims.emplace(dims.begin(), dims.end());
    y->scratch = kSettled;
    rewriter.replace(old, rewriter.transposed(y, order));
  }
  return true;
}

bool make_channels_last(Rewriter& rewriter, Node& node) {
  const int rank = rank_of(node.output());
  if (rank < 3 || !has_one_output(node) || node.find("$channels_last")) return false;
  const Shape order = channels_first_order(rank);
  if (!is_one_of(&node, kConvolutions) &&
      !(is_one_of(&node, kEitherLayout) && permutation_of(node.input(0)) == order)) {
    return false;
  }
  Edge* x = rewriter.transposed(node.input(0), inverse(order));
  Node& moved = rewriter.copy(node).set_integer("$channels_last", 1);
  moved.set_input(0, x);
  return replace_transposed(rewriter, node, moved, order);
}

}  // namespace onnxlet
