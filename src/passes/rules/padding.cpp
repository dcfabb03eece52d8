// A Pad before a convolution or a pool becomes that operator's own padding.
#include "core/error.h"
#include "passes/rules/rules.h"

namespace onnxlet {
namespace {

bool has_explicit_pads(const Node& node) {
  const std::string_view mode = node.text("auto_pad", "NOTSET");
  return mode == "NOTSET" || (mode == "VALID" && !node.find("pads"));
}

bool pads_with_zeros(const Node& pad) {
  return pad.text("mode", "constant") == "constant" && !pad.input(3) &&
         (pad.input(2) ? scalar_of(pad.input(2)) : pad.real("value", 0)) == 0;
}

bool is_never_negative(const Edge* edge) {
  if (!edge->producer) return false;
  const Activation last = activation_done_by(*edge->producer).value_or(edge->producer->activation);
  return last.kind == Activation::Kind::Relu ||
         (last.kind == Activation::Kind::Clip && last.alpha >= 0);
}

// Whether the pool's own `pads` would act as zeros around x do.
bool can_pad(const Node& pool, const Edge* x, const Shape& pads) {
  const Ints kernel = pool.integers("kernel_shape");
  if (pool.opset < 7 || !has_one_output(pool) || !is_unpadded(pool) ||
      pool.integer("ceil_mode", 0) != 0 || 2 * kernel.size() != pads.size() ||
      !is_filled_with(Shape(pool.integers("dilations")), 1)) {
    return false;
  }
  for (size_t i = 0; i < pads.size(); ++i) {
    if (pads[i] >= kernel[i % kernel.size()]) return false;
  }
  return pool.is("AveragePool") || is_never_negative(x);
}

}  // namespace

bool is_unpadded(const Node& node) {
  return has_explicit_pads(node) && is_filled_with(Shape(node.integers("pads")), 0);
}

bool absorb_padding(Rewriter& rewriter, Node& node) {
  if (!is_one_of(&node, "Conv onnxlet.Conv MaxPool AveragePool") ||
      node.layout == Layout::ToChannelsLast) {
    return false;
  }
  const Node* pad = made_by(node.input(0), "Pad");
  if (!pad || rank_of(node.output()) < 3 || !pads_with_zeros(*pad) || !has_explicit_pads(node)) {
    return false;
  }
  const size_t rank = rank_of(node.output());
  Shape pads = list_of(*pad, "pads", 1).value_or(Shape());
  const Ints own = node.integers("pads");
  if (pads.size() != 2 * rank || (!own.empty() && own.size() != 2 * (rank - 2))) return false;
  const size_t channels = has_channels_last(node) ? rank - 1 : 1;
  for (const size_t index : {rank + channels, rank, channels, size_t{0}}) {
    if (pads[index] != 0) return false;
    pads.erase(index);
  }
  for (size_t i = 0; i < pads.size(); ++i) {
    if (pads[i] < 0 || pads[i] > kMaxElements / 4) return false;
    if (!own.empty()) pads[i] = checked_add(pads[i], own[i]);
  }
  if (node.op.ends_with("Pool") && !can_pad(node, pad->input(0), pads)) return false;
  if (node.is("AveragePool")) node.set_integer("count_include_pad", 1);
  node.erase("auto_pad");
  node.set_integers("pads", pads);
  rewriter.set_input(node, 0, pad->input(0));
  rewriter.revisit();
  return true;
}

}  // namespace onnxlet
