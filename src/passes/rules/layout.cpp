// Channels-last layout for the operators that work on pictures and signals.
#include "passes/rules/layout.h"

#include <ranges>

#include "passes/rules/rules.h"

namespace onnxlet {
namespace {

// For a node that may have been moved before.
void compose(std::vector<int64_t>& earlier, const Shape& order) {
  const Shape both = earlier.size() == order.size() ? order.permuted(earlier) : order;
  earlier.assign(both.begin(), both.end());
}

}  // namespace

Shape channels_first_order(size_t rank) {
  Shape order = all_axes(rank - 1);
  order.insert(1, static_cast<int64_t>(rank - 1));
  return order;
}

void mark_convolution_inputs(Graph& graph) {
  for (const auto& edge : graph.edges) edge->scratch = kUnmarked;
  for (const auto& node : graph.nodes | std::views::reverse) {
    if (has_any(node.get(), kWantsChannelsLast)) node->input(0)->scratch = kFeedsConvolution;
    bool feeds = false;
    for (const Edge* output : node->outputs) feeds |= output && output->scratch != kUnmarked;
    if (!feeds || !(is_layout_neutral(*node) || has_any(node.get(), kEitherLayout))) continue;
    for (Edge* input : node->inputs()) {
      if (input) input->scratch = kFeedsConvolution;
    }
  }
}

bool replace_transposed(Rewriter& rewriter, Node& node, Node& moved, const Shape& input_order,
                        const Shape& order) {
  compose(moved.origin.input_order, input_order);
  compose(moved.origin.output_order, order);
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
  if (rank < 3 || !has_one_output(node) || has_channels_last(node)) return false;
  const Shape order = channels_first_order(rank);
  if (!has_any(&node, kWantsChannelsLast) &&
      !(has_any(&node, kEitherLayout) && permutation_of(node.input(0)) == order)) {
    return false;
  }
  Edge* x = rewriter.transposed(node.input(0), inverse(order));
  Node& moved = rewriter.copy(node);
  moved.layout = Layout::ChannelsLast;
  if (is_one_of(&node, "Conv ConvTranspose")) moved.become("onnxlet." + node.op);
  moved.set_input(0, x);
  return replace_transposed(rewriter, node, moved, order, order);
}

}  // namespace onnxlet
