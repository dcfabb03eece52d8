// What comes before a convolution or a matrix product, and can go into it.
#include "passes/rules/layout.h"
#include "passes/rules/rules.h"

namespace onnxlet {
namespace {

// A scale goes into the weights. So does a shift, into the bias, unless padding would escape it.
bool absorb_affine(Rewriter& rewriter, Node& conv) {
  const WithConstant step = with_constant(made_only_by(conv.input(0), "Mul Div Add Sub"));
  Edge* weights = conv.input(1);
  Edge* bias = conv.input(2);
  if (!acts_on_channels(step) || !is_constant(weights) || !is_float(weights)) return false;
  const int64_t groups = conv.integer("group", 1);
  const int axis = groups == 1 ? 1 : 0;
  const bool is_depthwise = groups == dim_of(weights, 0) && dim_of(weights, 1) == 1;
  const int64_t count = count_of(step.constant);
  if (count != 1 && (count != dim_of(weights, axis) || !(groups == 1 || is_depthwise)))
    return false;
  if (step.scales()) {
    Edge* factors = rewriter.along(step.constant, weights, axis);
    rewriter.set_input(conv, 1, rewriter.emit(step.node->op, {weights, factors}));
  } else {
    // Raw data may lie far from zero, and shifting it only after the sum would cancel digits.
    const WithConstant earlier = with_constant(step.x->producer);
    if (!made_by(earlier ? earlier.x : step.x, "onnxlet.Conv") || !is_unpadded(conv) ||
        (bias && !(is_constant(bias) && is_vector(bias, dim_of(weights, 0))))) {
      return false;
    }
    Edge* terms = rewriter.emit("Mul", {weights, rewriter.along(step.constant, weights, axis)});
    Node& sum =
        rewriter.add("ReduceSum", {terms, rewriter.ints(all_axes(rank_of(weights)).slice(1))});
    sum.set_integer("keepdims", 0);
    rewriter.set_input(
        conv, 2, rewriter.emit(step.node->op, {bias ? bias : rewriter.scalar(0), sum.output()}));
  }
  rewriter.set_input(conv, 0, step.x);
  return true;
}

bool absorb_layout_change(Rewriter& rewriter, Node& conv) {
  Edge* x = conv.input(0);
  if (!x->sole_reader() ||
      permutation_of(x) != inverse(channels_first_order(rank_of(conv.output())))) {
    return false;
  }
  conv.layout = Layout::ToChannelsLast;
  rewriter.set_input(conv, 0, x->producer->input(0));
  return true;
}

}  // namespace

bool absorb_conv_input(Rewriter& rewriter, Node& node) {
  if (!node.is("onnxlet.Conv") || node.layout != Layout::ChannelsLast) return false;
  if (!absorb_affine(rewriter, node) && !absorb_layout_change(rewriter, node)) {
    return false;
  }
  rewriter.revisit();
  return true;
}

bool absorb_matmul_input(Rewriter& rewriter, Node& node) {
  Edge* b = node.input(1);
  if (!is_matmul(node) || !is_float(b) || rank_of(b) < 2 || node.find("transB") ||
      permutation_of(b) != swapped(all_axes(rank_of(b)), rank_of(b) - 2)) {
    return false;
  }
  node.become("onnxlet.MatMul");
  node.set_integer("transB", 1);
  rewriter.set_input(node, 1, b->producer->input(0));
  return true;
}

}  // namespace onnxlet
