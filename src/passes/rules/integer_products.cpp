// Products of dequantized operands, and integer products that are scaled, become
// onnxlet.QuantizedMatMul and onnxlet.QuantizedConv, which then take in what follows them.
#include "ops/quantized/integer_product.h"
#include "passes/rules/quantizers.h"
#include "passes/rules/rules.h"

namespace onnxlet {
namespace {

using enum IntegerProduct::Role;

constexpr char kMatMul[] = "onnxlet.QuantizedMatMul";
constexpr char kConv[] = "onnxlet.QuantizedConv";

// A longer sum could overflow 32 bits, which the float one that it replaces does not.
constexpr int64_t kLongestSum = INT32_MAX / (255 * 255);

// The node that makes a float32 edge for its one reader.
Node* quantized_product(const Edge* edge) {
  return is_float(edge) ? made_only_by(edge, "onnxlet.QuantizedMatMul onnxlet.QuantizedConv")
                        : nullptr;
}

// Whether the output's last axis runs over the columns of the weights.
bool ends_in_columns(const Node& product) {
  return product.op.find("Conv") != std::string::npos ? has_channels_last(product)
                                                      : rank_of(product.input(kW)) >= 2;
}

}  // namespace

bool multiply_in_integers(Rewriter& rewriter, Node& node) {
  if (!is_one_of(&node, "Conv MatMul Gemm")) return false;
  const Quantizer x = dequantize_behind(node.input(0));
  const Quantizer w = dequantize_behind(node.input(1));
  const int rank = rank_of(w.bytes);
  if (!x.is_uniform() || rank < 2) return false;
  const bool is_conv = node.is("Conv");
  const bool turns_weights = node.integer("transB", 0) != 0;
  const int column_axis = is_conv || turns_weights ? 0 : rank - 1;
  const int64_t columns = dim_of(w.bytes, column_axis);
  const int64_t depth = node.is("MatMul") ? dim_of(w.bytes, -2)
                        : columns > 0     ? count_of(w.bytes) / columns
                                          : 0;
  if (depth <= 0 || depth > kLongestSum || !(w.is_uniform() || w.axis == column_axis)) return false;

  Edge* bias = node.input(2);
  if (node.is("Gemm")) {
    if (node.opset < 7 || rank != 2 || rank_of(x.bytes) != 2 || node.integer("transA", 0) != 0 ||
        node.real("alpha", 1) != 1 || node.real("beta", 1) != 1) {
      return false;
    }
  }
  const bool has_bias_row =
      !is_conv && is_float(bias) && rank_of(bias) == 2 && dims_of(bias) == Shape{1, columns};
  if (bias && !is_vector(bias, columns) && !has_bias_row) return false;
  Edge* weights = turns_weights ? rewriter.transposed(w.bytes, {1, 0}) : w.bytes;
  Node& product =
      rewriter.add(is_conv ? kConv : kMatMul, {x.bytes, weights, x.zero(), w.zero(), x.scale(),
                                               nullptr, nullptr, w.scale(), nullptr, bias});
  if (is_conv) product.attributes = node.attributes;
  return rewriter.replace(node, product.output());
}

bool scale_integer_product(Rewriter& rewriter, Node& node) {
  if (!is_one_of(&node, "Mul") || !is_float(node.output())) return false;
  for (size_t side = 0; side < 2; ++side) {
    const Node* cast = made_only_by(node.input(side), "Cast");
    const Node* product =
        cast ? made_only_by(cast->input(0), "MatMulInteger ConvInteger") : nullptr;
    Edge* scale = node.input(1 - side);
    const int64_t count = count_of(scale);
    if (!product || !is_float(cast->output()) || !is_float(scale) ||
        rank_of(scale) > std::max(rank_of(cast->output()), ends_in_columns(*product) ? 1 : 0)) {
      continue;
    }
    const bool goes_by_column = count > 0 && count == dim_of(scale, -1) &&
                                ends_in_columns(*product) && count == dim_of(cast->output(), -1);
    if (count != 1 && !goes_by_column) continue;
    // Mostly it is the input's scale times that of the weights.
    const Node* factors = made_only_by(scale, "Mul");
    Edge* x_scale = factors && rank_of(factors->input(0)) == 0 ? factors->input(0) : nullptr;
    if (x_scale) scale = factors->input(1);
    if (rank_of(scale) > 1) scale = rewriter.reshaped(scale, {count});
    Node& scaled = rewriter.copy(*product);
    scaled.set_input(kXScale, x_scale);
    scaled.become(product->is("ConvInteger") ? kConv : kMatMul);
    scaled.set_input(kWScale, scale);
    return rewriter.replace(node, scaled.output());
  }
  return false;
}

bool fold_affine_into_integer_product(Rewriter& rewriter, Node& node) {
  const WithConstant step = with_constant(&node);
  Node* product = quantized_product(step.x);
  if (!product || product->activation || !ends_in_columns(*product) || !acts_on_channels(step)) {
    return false;
  }
  Edge* values = rewriter.reshaped(step.constant, {count_of(step.constant)});
  const auto apply = [&](size_t input, Edge* old) {
    rewriter.set_input(*product, input, rewriter.emit(node.op, {old, values}));
  };
  if (step.scales()) apply(kWScale, product->input(kWScale));
  if (Edge* bias = product->input(kBias); bias || !step.scales())
    apply(kBias, bias ? bias : rewriter.scalar(-0.0));
  return rewriter.absorb(*product, node);
}

bool activate_integer_product(Rewriter& rewriter, Node& node) {
  Node* product = quantized_product(node.input(0));
  const std::optional<Activation> activation = product ? activation_done_by(node) : std::nullopt;
  if (!activation || product->activation) return false;
  product->activation = *activation;
  return rewriter.absorb(*product, node);
}

bool requantize_integer_product(Rewriter& rewriter, Node& node) {
  using enum Activation::Kind;
  const Quantizer target = as_quantize(&node);
  Node* product = quantized_product(target.reals);
  if (!product || !target.grid()) return false;
  const Activation::Kind kind = product->activation.kind;
  if (kind != None && kind != Relu && kind != Clip) return false;
  Edge* zero = target.zero();
  if (!zero) zero = rewriter.graph().add_constant(Tensor::zeros(target.bytes->type, {}));
  rewriter.set_input(*product, kYScale, target.scale());
  rewriter.set_input(*product, kYZero, zero);
  return rewriter.absorb(*product, node);
}

}  // namespace onnxlet
