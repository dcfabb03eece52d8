// What comes before a convolution or a matrix product, and can go into it.
#include "core/error.h"
#include "passes/layout.h"
#include "passes/rules.h"

namespace onnxlet {
namespace {

bool has_explicit_pads(const Node& conv) {
  const std::string_view mode = conv.text("auto_pad", "NOTSET");
  return mode == "NOTSET" || (mode == "VALID" && !conv.find("pads"));
}

bool is_unpadded(const Node& conv) {
  for (const int64_t pad : conv.integers("pads")) {
    if (pad != 0) return false;
  }
  return has_explicit_pads(conv);
}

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
    double factor = 1;
    if (!made_by(without_factors(step.x, factor), "Conv") || !is_unpadded(conv) ||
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
  conv.set_integer("$planar_input", 1);
  rewriter.set_input(conv, 0, x->producer->input(0));
  return true;
}

}  // namespace

bool absorb_conv_padding(Rewriter& rewriter, Node& conv) {
  const Node* pad = conv.is("Conv") ? made_by(conv.input(0), "Pad") : nullptr;
  if (!pad || rank_of(conv.output()) < 3 || conv.find("$planar_input") ||
      pad->text("mode", "constant") != "constant" || pad->input(3) ||
      (pad->input(2) ? scalar_of(pad->input(2)) : pad->real("value", 0)) != 0 ||
      !has_explicit_pads(conv)) {
    return false;
  }
  const size_t rank = rank_of(conv.output());
  Shape pads = list_of(*pad, "pads", 1).value_or(Shape());
  const Ints own = conv.integers("pads");
  if (pads.size() != 2 * rank || (!own.empty() && own.size() != 2 * (rank - 2))) return false;
  const size_t channels = conv.find("$channels_last") ? rank - 1 : 1;
  for (const size_t index : {rank + channels, rank, channels, size_t{0}}) {
    if (pads[index] != 0) return false;
    pads.erase(index);
  }
  for (size_t i = 0; i < pads.size(); ++i) {
    if (pads[i] < 0 || pads[i] > kMaxElements / 4) return false;
    if (!own.empty()) pads[i] = checked_add(pads[i], own[i]);
  }
  conv.erase("auto_pad");
  conv.set_integers("pads", pads);
  rewriter.set_input(conv, 0, pad->input(0));
  rewriter.revisit();
  return true;
}

bool absorb_conv_input(Rewriter& rewriter, Node& node) {
  if (!node.is("Conv") || !node.find("$channels_last") || node.find("$planar_input")) return false;
  if (!absorb_affine(rewriter, node) && !absorb_layout_change(rewriter, node)) {
    return false;
  }
  rewriter.revisit();
  return true;
}

bool absorb_matmul_input(Rewriter& rewriter, Node& node) {
  Edge* b = node.input(1);
  if (!node.is("MatMul") || !is_float(b) || rank_of(b) < 2 || node.find("$transpose_b") ||
      permutation_of(b) != swapped(all_axes(rank_of(b)), rank_of(b) - 2)) {
    return false;
  }
  node.set_integer("$transpose_b", 1);
  rewriter.set_input(node, 1, b->producer->input(0));
  return true;
}

}  // namespace onnxlet
