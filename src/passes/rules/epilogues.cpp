// What follows a convolution, a matrix product or a normalization goes into it: a scale into the
// weights, a shift into the bias, and a residual and an activation into the epilogue.
#include "passes/rules/rules.h"

namespace onnxlet {
namespace {

enum Input : uint8_t { kWeights = 1, kBias, kResidual };

constexpr char kProducts[] = "onnxlet.Conv onnxlet.ConvTranspose onnxlet.MatMul MatMul";
// They take no bias.
constexpr char kRmsNorms[] = "RMSNormalization SimplifiedLayerNormalization";

// The edge itself, or the one of which it is a view with the same last axis. TensorFlow puts such
// a view between a product and its bias.
const Edge* behind_view(const Edge* edge) {
  const Node* view = made_only_by(edge, "Reshape Squeeze Unsqueeze Flatten");
  const int64_t channels = dim_of(edge, -1);
  return view && channels > 0 && channels == dim_of(view->input(0), -1) ? view->input(0) : edge;
}

// The node that makes an edge for its one reader, if its epilogue is still open to an activation.
Node* open_product(const Edge* edge) {
  Node* node = made_only_by(edge, kProducts);
  if (!node || !is_float(edge) || node->activation) return nullptr;
  return !is_matmul(*node) || rank_of(node->input(kWeights)) >= 2 ? node : nullptr;
}

// For a node that is about to get an epilogue.
Node& extended(Node& node) {
  if (node.is("MatMul")) node.become("onnxlet.MatMul");
  return node;
}

// The same for a normalization that has a scale for each position along the last axis.
Node* open_norm(const Edge* edge) {
  Node* node = made_only_by(edge, "InstanceNormalization GroupNormalization");
  if (node && !has_channels_last(*node)) return nullptr;
  if (!node) node = made_only_by(edge, "LayerNormalization");
  if (!node) node = made_only_by(edge, kRmsNorms);
  if (!node || !has_one_output(*node)) return nullptr;
  const bool is_last = is_last_axis(edge, node->integer("axis", -1));
  return is_last && is_vector(node->input(kWeights), dim_of(edge, -1)) ? node : nullptr;
}

// The axis of the weights that runs over all output channels, or -1.
int output_axis(const Node& node) {
  const Edge* weights = node.input(kWeights);
  if (is_matmul(node)) return rank_of(weights) - 1 - node.integer("transB", 0);
  if (!node.is("onnxlet.ConvTranspose")) return 0;
  if (node.integer("group", 1) == 1) return 1;
  return node.integer("group", 1) == dim_of(weights, 0) && dim_of(weights, 1) == 1 ? 0 : -1;
}

bool scale_weights(Rewriter& rewriter, Node& node, const WithConstant& step) {
  if (node.input(kResidual)) return false;
  const std::optional<double> factor = factor_of(step);
  if (is_matmul(node) && factor) {
    extended(node).set_real("alpha", static_cast<float>(node.real("alpha", 1) * *factor));
    return true;
  }
  Edge* weights = node.input(kWeights);
  const int axis = count_of(step.constant) == 1 ? 0 : output_axis(node);
  if (!is_constant(weights) || !is_float(weights) || axis < 0) return false;
  Edge* factors = rewriter.along(step.constant, weights, axis);
  rewriter.set_input(node, kWeights, rewriter.emit(step.node->op, {weights, factors}));
  return true;
}

// Whether adding `residual` to `y` is likely to broadcast neither.
bool looks_alike(const Edge* residual, const Edge* y) {
  if (rank_of(y) < 0 || rank_of(residual) != rank_of(y)) return false;
  for (int axis = 0; axis < rank_of(y); ++axis) {
    if ((dim_of(y, axis) == 1) != (dim_of(residual, axis) == 1)) return false;
  }
  return true;
}

// There, a scale and a shift cost nothing at all.
bool goes_into_next_convolution(const Node& step) {
  Node* reader = step.output()->sole_reader();
  if (with_constant(reader)) reader = reader->output()->sole_reader();
  return is_one_of(reader, "onnxlet.Conv") && is_unpadded(*reader);
}

}  // namespace

bool is_matmul(const Node& node) { return node.is("MatMul") || node.is("onnxlet.MatMul"); }

bool fold_affine(Rewriter& rewriter, Node& node) {
  const WithConstant step = with_constant(&node);
  if (!acts_on_channels(step)) return false;
  Node* producer = open_product(behind_view(step.x));
  if (!producer) producer = open_norm(step.x);
  const int64_t channels = dim_of(step.x, -1);
  if (!producer || channels <= 0) return false;
  // Weights of unknown shape may give one channel, which the residual broadcasts to all.
  if (producer->input(kResidual) && count_of(producer->input(kWeights)) < 0) return false;
  Edge* bias = producer->input(kBias);
  if (bias && !(is_constant(bias) && is_vector(bias, channels))) return false;
  if (step.scales() ? !scale_weights(rewriter, *producer, step) : is_one_of(producer, kRmsNorms)) {
    return false;
  }
  if (bias || !step.scales()) {
    Edge* values = rewriter.reshaped(step.constant, {count_of(step.constant)});
    if (!bias) bias = rewriter.filled(channels, -0.0);
    rewriter.set_input(extended(*producer), kBias, rewriter.emit(node.op, {bias, values}));
  }
  return rewriter.absorb(*step.x->producer, node);
}

bool fuse_residual(Rewriter& rewriter, Node& node) {
  if (!is_one_of(&node, "Add Sum") || node.inputs().size() != 2) return false;
  for (size_t side = 0; side < 2; ++side) {
    Node* product = open_product(node.input(side));
    Edge* residual = node.input(1 - side);
    if (!product || product->input(kResidual) || !is_float(residual) ||
        !looks_alike(residual, product->output())) {
      continue;
    }
    rewriter.set_input(extended(*product), kResidual, residual);
    return rewriter.absorb(*product, node);
  }
  return false;
}

bool fuse_activation(Rewriter& rewriter, Node& node) {
  const std::optional<Activation> activation = activation_done_by(node);
  Node* product = activation ? open_product(behind_view(node.input(0))) : nullptr;
  if (!product) return false;
  extended(*product).activation = *activation;
  return rewriter.absorb(*node.input(0)->producer, node);
}

bool fuse_final_affine(Rewriter& rewriter, Node& node) {
  const WithConstant step = with_constant(&node);
  Node* product = acts_on_channels(step) ? made_only_by(step.x, kProducts) : nullptr;
  const std::optional<float> value = scalar_beside(step.constant, step.x);
  if (!product || !value || goes_into_next_convolution(node)) return false;
  Activation activation = product->activation;
  if (!activation.takes_affine()) return false;
  if (step.scales()) {
    const float factor = node.is("Div") ? 1 / *value : *value;
    activation.scale *= factor;
    activation.shift *= factor;
  } else {
    activation.shift += node.is("Sub") ? -*value : *value;
  }
  product->activation = activation;
  return rewriter.absorb(*product, node);
}

// onnxlet.MatMul has the epilogue.
bool turn_gemm_into_matmul(Rewriter& rewriter, Node& node) {
  if (!node.is("Gemm") || node.opset < 7 || node.integer("transA", 0) != 0) return false;
  Edge* a = node.input(0);
  Edge* b = node.input(1);
  Edge* c = node.input(2);
  const int64_t columns = dim_of(node.output(), 1);
  if (!is_float(b) || rank_of(a) != 2 || rank_of(b) != 2) return false;
  if (c) {
    const bool is_row = is_constant(c) && dims_of(c) == Shape{1, columns};
    if (node.real("beta", 1) != 1 || !(is_row || is_vector(c, columns))) return false;
    c = rewriter.reshaped(c, {columns});
  }
  Node& product = rewriter.add("onnxlet.MatMul", {a, b, c});
  if (node.integer("transB", 0) != 0) product.set_integer("transB", 1);
  if (node.real("alpha", 1) != 1) product.set_real("alpha", node.real("alpha", 1));
  return rewriter.replace(node, product.output());
}

}  // namespace onnxlet
