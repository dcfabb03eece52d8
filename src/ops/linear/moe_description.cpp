#include "ops/linear/moe_description.h"

#include <algorithm>
#include <cmath>

#include "ops/quantized/block_quantized.h"
#include "ops/refusals.h"

namespace onnxlet {
namespace {

using enum ExpertLayer::Part;
constexpr size_t kAbsent = ExpertLayer::kAbsent;

}  // namespace

bool ExpertLayer::has_valid_depth() const {
  return depth > 0 && depth <= kMostDepth && depth * bits % 8 == 0;
}

void ExpertLayer::measure(const Shape& weights, size_t known, size_t& unknown) {
  experts = weights[0];
  const uint64_t elements = uint64_t{weights.count(1)} * (bits > 0 ? 8 / bits : 1);
  unknown = known > 0 ? std::min<uint64_t>(elements / known, kMaxElements) : 0;
}

bool ExpertLayer::fits(size_t part, const Shape& shape) const {
  if (shape == shape_of(part)) return true;
  if (part != kWeights || columns_input == inputs[kWeights]) return false;
  ExpertLayer swapped = *this;
  std::swap(swapped.depth, swapped.columns);
  return swapped.has_valid_depth() && shape == swapped.shape_of(part);
}

Shape ExpertLayer::shape_of(size_t part) const {
  Shape shape{static_cast<int64_t>(experts), static_cast<int64_t>(columns)};
  if (part == kWeights) {
    shape.push_back(static_cast<int64_t>(depth));
  } else if (part != kBias && block_size > 0) {
    shape.push_back(static_cast<int64_t>((depth - 1) / block_size) + 1);
  }
  if (types_of(part) != kFloats) shape.back() = (shape.back() * static_cast<int>(bits) + 7) / 8;
  return shape;
}

TypeSet ExpertLayer::types_of(size_t part) const {
  return bits > 0 && (part == kWeights || part == kZeroPoints) ? types(DType::Uint8) : kFloats;
}

MoEDescription::MoEDescription(NodeReader& node, bool is_quantized)
    : chosen_(node.has("k") ? read_extent(node, "k") : 1),
      normalizes_(node.flag("normalize_routing_weights")),
      layers_{{{2, kAbsent, kAbsent, 3}}, {{4, kAbsent, kAbsent, 5}}} {
  require(chosen_ > 0, "k may not be 0");
  refuse_input(node, is_quantized ? 8 : 6, "fc3_experts_weights");
  refuse_option(node, "use_sparse_mixer");
  refuse_option(node, "swiglu_limit_after_activation");
  read_activation(node);
  if (is_quantized) read_quantization(node);
  require(node.has_input(layers_[1].inputs[kWeights]), "fc2_experts_weights is missing");
  for (ExpertLayer& layer : layers_) {
    for (const size_t part : {kWeights, kBias, kScales}) {
      if (node.has_input(layer.inputs[part])) layer.columns_input = layer.inputs[part];
    }
  }
}

void MoEDescription::read_activation(NodeReader& node) {
  using enum Activation::Kind;
  enum Choice : uint8_t { kSwiGlu = 4, kGeGlu };
  constexpr Activation::Kind kKinds[] = {Relu, GeluTanh, Swish, None, Swish, GeluTanh};
  const int choice = node.choice("activation_type", "relu|gelu|silu|identity|swiglu|geglu");
  const float alpha = node.real("activation_alpha", 1);
  const float beta = node.real("activation_beta", 0);
  const float limit = node.real("swiglu_limit", INFINITY);
  activation_ = {kKinds[choice], choice == kSwiGlu ? alpha : 1};
  offset_ = choice == kSwiGlu ? beta : 0;
  limit_ = choice == kSwiGlu ? limit : INFINITY;
  const int64_t fusion = node.integer("swiglu_fusion", 0);
  if (choice < kSwiGlu) return;
  if (fusion != 1 && fusion != 2) {
    fail(Code::Unsupported, "swiglu_fusion={} is not supported", fusion);
  }
  gating_ = static_cast<Gating>(fusion);
}

void MoEDescription::read_quantization(NodeReader& node) {
  const std::string_view type = node.text("quant_type", "int");
  if (type != "int") fail(Code::Unsupported, "quant_type={} is not supported", type);
  if (node.integer("weights_prepacked", 0) != -1) refuse_option(node, "weights_prepacked");
  const int64_t usual = node.integer("expert_weight_bits", 4);
  const int64_t block_size = node.integer("block_size", 0);
  const char* const names[] = {"fc1_expert_weight_bits", "fc2_expert_weight_bits"};
  for (size_t i = 0; i < 2; ++i) {
    const int64_t bits = node.integer(names[i], usual);
    if (bits != 2 && bits != 4 && bits != 8) {
      fail(Code::Unsupported, "weights of {} bits are not supported", bits);
    }
    layers_[i] = {{2 + 3 * i, 3 + 3 * i, 11 + i, 4 + 3 * i},
                  static_cast<size_t>(bits),
                  block_size == 0 ? 0 : checked_block_size(block_size),
                  node.integer("accuracy_level", 0)};
    require(node.has_input(3 + 3 * i), "fc{}_scales is missing", i + 1);
  }
  node.ignore("fc3_expert_weight_bits");
}

void MoEDescription::reshape(ReshapeCall& call) {
  const Shape& x = call.shape(kTokens);
  if (x.size() != 2) call.require_rank(kTokens, 3);
  const size_t first = layers_[0].inputs[kWeights];
  call.require_rank(first, 3);
  tokens_ = x.count(0, x.size() - 1);
  const int64_t experts = call.shape(first)[0];
  require(static_cast<int64_t>(chosen_) <= experts, "k is {}, but there are {} experts", chosen_,
          experts);
  for (const size_t input : {kScores, kShares}) {
    if (!call.has(input)) continue;
    call.require_same_type(kTokens, input, input + 1);
    call.require_shape(input, {static_cast<int64_t>(tokens_), experts});
  }
  auto& [up, down] = layers_;
  const size_t factor = gating_ == Gating::None ? 1 : 2;
  up.depth = down.columns = x.back();
  up.measure(call.shape(first), up.depth, up.columns);
  down.experts = up.experts;
  down.depth = up.columns / factor;
  up.columns = down.depth * factor;
  for (const ExpertLayer& layer : layers_) {
    require(layer.has_valid_depth(), "the experts cannot take rows of {} elements", layer.depth);
    for (size_t part = 0; part < kParts; ++part) {
      if (!call.has(layer.inputs[part])) continue;
      call.require_type(layer.inputs[part], layer.types_of(part));
      if (layer.fits(part, call.shape(layer.inputs[part]))) continue;
      call.require_shape(layer.inputs[part], layer.shape_of(part));
    }
  }
  call.declare(0, call.type(kTokens), x);
}

}  // namespace onnxlet
