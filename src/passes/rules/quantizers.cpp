// Rules that keep values in bytes between the quantizers of a graph.
#include "passes/rules/quantizers.h"

#include <algorithm>

#include "core/elements.h"
#include "ops/quantized/byte_arithmetic.h"
#include "passes/rules/rules.h"

namespace onnxlet {
namespace {

Quantizer checked(Quantizer quantizer) {
  const Node& node = *quantizer.node;
  const Edge* scale = quantizer.scale();
  const Edge* zero = quantizer.zero();
  const int64_t count = count_of(scale);
  const bool is_plain =
      quantizer.bytes && is_in(quantizer.bytes->type, kBytes) && is_float(quantizer.reals) &&
      is_float(scale) && count > 0 && rank_of(scale) <= 1 && node.integer("block_size", 0) == 0 &&
      node.integer("precision", 0) == 0 &&
      (!zero ||
       (zero->type == quantizer.bytes->type && count_of(zero) == count && rank_of(zero) <= 1));
  if (!is_plain) return {};
  if (count == 1) return quantizer;
  const int64_t axis = node.integer("axis", 1);
  if (node.opset < 13 || dim_of(quantizer.bytes, axis) != count) return {};
  quantizer.axis = static_cast<int>(axis < 0 ? axis + rank_of(quantizer.bytes) : axis);
  return quantizer;
}

Node& with_input(Rewriter& rewriter, const Node& node, Edge* input) {
  Node& copy = rewriter.copy(node);
  copy.set_input(0, input);
  return copy;
}

// Whether the node does to the integers what it does to the numbers that they stand for.
bool commutes_with(const Node& node, const Quantizer& source) {
  if (node.opset < 10) return false;
  if (node.is("Transpose")) return source.is_uniform() || permutation_of(node.output());
  if (!source.is_uniform()) return false;
  if (node.is("MaxPool")) return has_one_output(node) && source.grid();
  if (node.is("Resize")) {
    return node.text("mode", "nearest") == "nearest" &&
           node.text("coordinate_transformation_mode", "") != "tf_crop_and_resize";
  }
  if (node.is("Pad")) {
    return node.input(1) && source.grid() && (!node.input(2) || scalar_of(node.input(2)) == 0.0F);
  }
  return is_one_of(
      &node, "Reshape Flatten Squeeze Unsqueeze Slice Split Gather DepthToSpace SpaceToDepth");
}

// An expression in which each element depends on nothing but the same element of one byte tensor.
class ByteFunction {
 public:
  // Finds that tensor.
  bool accepts(Edge* edge) {
    if (!edge || scalar_of(edge)) {
      rank_ = std::max(rank_, rank_of(edge));
      return true;
    }
    if (++size_ > kLargest) return false;
    if (const Quantizer source = dequantize_behind(edge); source.is_uniform()) {
      return has_constant_settings(*source.node) && accepts(source.bytes);
    }
    if (is_in(edge->type, kBytes)) {
      if (const Node* earlier = made_by(edge, kLookup)) return accepts(earlier->input(0));
      if (!argument_) argument_ = edge;
      return argument_ == edge;
    }
    const Node* node = edge->producer;
    if (!is_float(edge) || !has_any(node, kElementwise | kBroadcasts)) return false;
    return std::ranges::all_of(node->inputs(), [&](Edge* input) { return accepts(input); });
  }

  // Null if the expression's constants would raise its rank.
  Edge* argument() const { return rank_ <= std::max(rank_of(argument_), 0) ? argument_ : nullptr; }

  // The same expression of `values`.
  Edge* applied(Rewriter& rewriter, Edge* edge, Edge* values) const {
    if (edge == argument_) return values;
    if (!edge || is_constant(edge)) return edge;
    const Node& node = *edge->producer;
    std::vector<Edge*> inputs;
    for (Edge* input : node.inputs()) {
      // A table that was just made is not yet a constant.
      inputs.push_back(node.is(kLookup) && !inputs.empty() ? input
                                                           : applied(rewriter, input, values));
    }
    Node& copy = rewriter.copy(node);
    for (size_t i = 0; i < inputs.size(); ++i) copy.set_input(i, inputs[i]);
    return copy.output();
  }

  static bool has_constant_settings(const Node& node) {
    return is_constant(node.input(1)) && (!node.input(2) || is_constant(node.input(2)));
  }

  static constexpr char kLookup[] = "onnxlet.Lookup";

 private:
  static constexpr int kLargest = 24;

  Edge* argument_ = nullptr;
  int size_ = 0;
  int rank_ = 0;
};

}  // namespace

std::optional<ByteGrid> Quantizer::grid() const {
  const float step = is_uniform() ? scalar_of(scale()).value_or(0) : 0;
  if (!(step > 1e-30F && step < 1e30F) || (zero() && !zero()->known())) return {};
  return ByteGrid{step, zero() ? static_cast<int32_t>(to_int(*zero()->known())) : 0};
}

Quantizer as_quantize(Node* node) {
  return is_one_of(node, "QuantizeLinear") ? checked({node, node->output(), node->input(0)})
                                           : Quantizer();
}

Quantizer dequantize_behind(const Edge* edge) {
  Node* node = made_by(edge, "DequantizeLinear");
  return node ? checked({node, node->input(0), node->output()}) : Quantizer();
}

bool dequantize_later(Rewriter& rewriter, Node& node) {
  const Quantizer source = dequantize_behind(node.input(0));
  if (source && node.is("Shape")) rewriter.set_input(node, 0, source.bytes);
  if (!source || !commutes_with(node, source)) return false;
  Edge* filler = node.is("Pad") && source.zero() ? rewriter.reshaped(source.zero(), {}) : nullptr;
  Node& moved = with_input(rewriter, node, source.bytes);
  if (node.is("Pad")) moved.set_input(2, filler);
  if (node.is("MaxPool")) moved.opset = std::max(node.opset, 12);
  for (size_t i = 0; i < node.outputs.size(); ++i) {
    Edge* old = node.output(i);
    if (!old) continue;
    moved.output(i)->type = source.bytes->type;
    moved.output(i)->dims = old->dims;
    Node& later = with_input(rewriter, *source.node, moved.output(i));
    if (!source.is_uniform()) later.set_integer("axis", inverse(*permutation_of(old))[source.axis]);
    rewriter.replace(old, later.output());
  }
  return true;
}

bool skip_requantization(Rewriter& rewriter, Node& node) {
  const Quantizer target = as_quantize(&node);
  const Quantizer source = dequantize_behind(target.reals);
  const std::optional<ByteGrid> grid = source.grid();
  return grid && grid == target.grid() && source.bytes->type == target.bytes->type &&
         rewriter.replace(node, source.bytes);
}

bool skip_saturated_clamp(Rewriter& rewriter, Node& node) {
  const Quantizer target = as_quantize(&node);
  const std::optional<ByteGrid> grid = target.grid();
  const Node* clamp = made_by(target.reals, "Relu Clip");
  const std::optional<Activation> bounds =
      grid && clamp ? activation_done_by(*clamp) : std::nullopt;
  if (!bounds) return false;
  const auto lowest =
      static_cast<float>((target.bytes->type == DType::Int8 ? -128 : 0) - grid->zero);
  if (bounds->alpha / grid->scale >= lowest + 0.5F ||
      (clamp->is("Clip") && bounds->beta / grid->scale <= lowest + 254.5F)) {
    return false;
  }
  return rewriter.replace(node, with_input(rewriter, node, clamp->input(0)).output());
}

bool quantize_before_concat(Rewriter& rewriter, Node& node) {
  const Quantizer target = as_quantize(&node);
  const Node* concat = made_only_by(target.reals, "Concat");
  if (!concat || !target.is_uniform() || !std::ranges::all_of(concat->inputs(), is_float))
    return false;
  std::vector<Edge*> parts;
  for (Edge* part : concat->inputs()) parts.push_back(with_input(rewriter, node, part).output());
  Node& joined = rewriter.copy(*concat);
  for (size_t i = 0; i < parts.size(); ++i) joined.set_input(i, parts[i]);
  return rewriter.replace(node, joined.output());
}

bool tabulate_byte_function(Rewriter& rewriter, Node& node) {
  const Quantizer target = as_quantize(&node);
  ByteFunction function;
  if (!target.is_uniform() || !function.has_constant_settings(node) ||
      !function.accepts(target.reals) || !function.argument()) {
    return false;
  }
  // It may be a table that folding could not afford, which would be tabulated without end.
  if (is_constant(function.argument())) return false;
  Tensor bytes(function.argument()->type, {256});
  for (size_t i = 0; i < 256; ++i) bytes.raw()[i] = static_cast<std::byte>(i);
  Edge* reals = function.applied(rewriter, target.reals, rewriter.graph().add_constant(bytes));
  Edge* table = rewriter.reshaped(with_input(rewriter, node, reals).output(), {256});
  return rewriter.replace(node, rewriter.emit(ByteFunction::kLookup, {function.argument(), table}));
}

bool add_in_bytes(Rewriter& rewriter, Node& node) {
  const Quantizer target = as_quantize(&node);
  const Node* sum = made_only_by(target.reals, "Add");
  if (!sum) return false;
  const Quantizer parts[] = {dequantize_behind(sum->input(0)), dequantize_behind(sum->input(1)),
                             target};
  const auto grids = std::make_shared<SumGrids>();
  for (size_t i = 0; i < std::size(parts); ++i) {
    const std::optional<ByteGrid> grid = parts[i].grid();
    if (!grid || parts[i].bytes->type != target.bytes->type) return false;
    grids->grids[i] = *grid;
  }
  Node& fused = rewriter.add("onnxlet.QuantizedAdd", {parts[0].bytes, parts[1].bytes});
  fused.data = grids;
  return rewriter.replace(node, fused.output());
}

}  // namespace onnxlet
