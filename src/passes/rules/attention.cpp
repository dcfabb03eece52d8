// Attention, spelled out as two MatMuls around a Softmax.
#include <cmath>

#include "ops/attention/fused_attention_description.h"
#include "passes/rules/rules.h"

namespace onnxlet {
namespace {

constexpr char kAttention[] = "onnxlet.Attention";

// The way back from the Softmax to the product of queries and keys.
struct Scores {
  struct Mask {
    Edge* edge = nullptr;
    bool is_negated = false;
  };

  const Node* product = nullptr;
  double scale = 1;
  double softcap = 0;
  Mask masks[2];  // the last applied comes first
  size_t mask_count = 0;
  std::optional<float> fill;
};

std::optional<Scores> scores_behind(Edge* edge, Scores found) {
  if (const Node* masking = made_only_by(edge, "Add Where")) {
    if (found.mask_count == std::size(found.masks)) return {};
    const size_t first = masking->is("Where") ? 1 : 0;
    for (size_t side = 0; side < 2; ++side) {
      Edge* scores = masking->input(first + side);
      Edge* other = masking->input(first + 1 - side);
      Scores masked = found;
      if (masking->is("Where")) {
        masked.fill = scalar_beside(other, scores);
        if (!masked.fill || (found.fill && found.fill != masked.fill)) continue;
        other = masking->input(0);
      }
      if (other->type != (masking->is("Where") ? DType::Bool : DType::Float32)) continue;
      masked.masks[masked.mask_count++] = {other, masking->is("Where") && side == 1};
      if (const std::optional<Scores> whole = scores_behind(scores, masked)) return whole;
    }
    return {};
  }
  edge = without_factors(edge, found.scale);
  if (const Node* tanh = made_only_by(edge, "Tanh"); tanh && found.scale > 0) {
    // The operator's softcap is c * tanh(x / c).
    found.softcap = found.scale;
    edge = without_factors(tanh->input(0), found.scale);
  }
  found.product = made_only_by(edge, "MatMul");
  return found.product ? std::optional(found) : std::nullopt;
}

// The p of Where(IsNaN(p), 0, p).
Edge* guarded_against_nan(const Edge* edge) {
  const Node* where = made_only_by(edge, "Where");
  const Node* test = where ? made_only_by(where->input(0), "IsNaN") : nullptr;
  Edge* p = test ? test->input(0) : nullptr;
  const bool matches = p && p == where->input(2) && scalar_beside(where->input(1), p) == 0;
  return matches && is_read_at_most(p, 2) ? p : nullptr;
}

// Like without_factors, where a Transpose may come after the factors.
Edge* unscaled(Rewriter& rewriter, Edge* edge, double& scale) {
  edge = without_factors(edge, scale);
  const std::optional<Shape> order = permutation_of(edge);
  if (!order || !edge->sole_reader()) return edge;
  Edge* source = edge->producer->input(0);
  Edge* bare = without_factors(source, scale);
  return bare == source ? edge : rewriter.transposed(bare, *order);
}

// Reshape(Expand(Unsqueeze(heads))), which repeats each head of a [batch, heads, keys, depth].
struct Repetition {
  Edge* heads = nullptr;
  int64_t times = 0;
  // Those of the Expand, unless it is sure to leave the other axes as they are.
  Edge* sizes = nullptr;
};

// Whether the Reshape joins axes 1 and 2 of what was expanded, and does nothing else.
bool joins_repeats(const Node& reshape, const Node& expand) {
  Shape joined = dims_of(expand.output());
  joined[1] = joined[1] > 0 ? joined[1] * joined[2] : kUnknownDim;
  joined.erase(2);
  if (joined[1] > 0 && target_of(&reshape) == joined) return true;
  Shape target = values_of(reshape.input(1)).value_or(Shape());
  if (target.size() != 4 || (target[1] != joined[1] && target[1] != -1)) return false;
  target[1] = joined[1];
  if (target == joined) return true;
  // Both lists may be made of the same sizes, which only a run can tell.
  const Node* from = made_by(expand.input(1), "Concat");
  const Node* to = made_by(reshape.input(1), "Concat");
  const auto is_shared = [&](size_t i, size_t j) {
    return from->input(i) == to->input(j) && count_of(to->input(j)) == 1;
  };
  return expand.is("Expand") && from && to && from->inputs().size() == 5 &&
         to->inputs().size() == 4 && is_shared(0, 0) && is_shared(3, 2) &&
         count_of(from->input(4)) == 1 && count_of(to->input(3)) == 1 && target[3] == joined[3];
}

Repetition repetition_in(const Edge* edge) {
  const Node* reshape = made_by(edge, "Reshape");
  const Node* expand = reshape ? made_by(reshape->input(0), "Expand Tile") : nullptr;
  const Node* unsqueeze = expand ? made_by(expand->input(0), "Unsqueeze") : nullptr;
  if (!unsqueeze || !reshape->input(1) || rank_of(unsqueeze->input(0)) != 4 ||
      rank_of(unsqueeze->output()) != 5 || count_of(expand->input(1)) != 5 ||
      rank_of(expand->output()) != 5) {
    return {};
  }
  Edge* heads = unsqueeze->input(0);
  Shape dims = dims_of(expand->output());
  const int64_t times = dims[2];
  Shape before = dims_of(heads);
  before.insert(2, 1);
  if (before != dims_of(unsqueeze->output()) || times <= 0 || !joins_repeats(*reshape, *expand)) {
    return {};
  }
  dims.erase(2);
  if (dims == dims_of(heads)) return {heads, times};
  return expand->is("Expand") ? Repetition{heads, times, expand->input(1)} : Repetition{};
}

// An Expand that has nothing to do, as this one hardly ever has, passes its input on.
Edge* unrepeated(Rewriter& rewriter, const Repetition& repetition) {
  if (!repetition.sizes) return repetition.heads;
  Edge* sizes = rewriter.emit("Gather", {repetition.sizes, rewriter.ints(Shape{0, 1, 3, 4})});
  return rewriter.emit("Expand", {repetition.heads, sizes});
}

// The operator reads keys and values in 16 bits too, so a cache of those is not converted.
Edge* unwidened(Edge* edge) {
  const Node* cast = made_by(edge, "Cast");
  return cast && is_in(cast->input(0)->type, kHalves) ? cast->input(0) : edge;
}

bool is_float_matrix(const Edge* edge) {
  return is_float(edge) && rank_of(edge) >= 2 && !is_constant(edge);
}

// Gives the node a copy of `data` that may be changed, since no copy of the node shares it.
FusedAttentionData& own_data(Node& node, const FusedAttentionData& data) {
  node.data = std::make_shared<FusedAttentionData>(data);
  return node.data_as<FusedAttentionData>();
}

}  // namespace

bool recognise_attention(Rewriter& rewriter, Node& node) {
  if (!node.is("MatMul")) return false;
  const Edge* guarded = guarded_against_nan(node.input(0));
  const Node* softmax =
      guarded ? made_by(guarded, "Softmax") : made_only_by(node.input(0), "Softmax");
  if (!softmax) return false;
  const int64_t axis = softmax->integer("axis", softmax->opset < 13 ? 1 : -1);
  if (!is_last_axis(softmax->input(0), axis)) return false;
  std::optional<Scores> scores = scores_behind(softmax->input(0), {});
  Edge* value = node.input(1);
  if (!scores || !is_float_matrix(scores->product->input(0)) ||
      !is_float_matrix(scores->product->input(1)) || !is_float_matrix(value)) {
    return false;
  }
  Edge* query = unscaled(rewriter, scores->product->input(0), scores->scale);
  Edge* key = unscaled(rewriter, scores->product->input(1), scores->scale);
  if (!std::isnormal(static_cast<float>(scores->scale))) return false;

  key = unwidened(key);
  value = unwidened(value);
  const Shape keys_last = {0, 1, 3, 2};
  const Node* transpose = made_by(key, "Transpose");
  const bool is_turned = transpose && Shape(transpose->integers("perm")) == keys_last;
  const Repetition keys = repetition_in(is_turned ? transpose->input(0) : nullptr);
  const Repetition values = repetition_in(value);
  const bool is_grouped = keys.heads && values.heads && keys.times == values.times;
  if (is_grouped) {
    key = rewriter.add("Transpose", {unrepeated(rewriter, keys)})
              .set_integers("perm", keys_last)
              .output();
    value = unrepeated(rewriter, values);
  }

  Edge* masks[2] = {};
  for (size_t i = 0; i < scores->mask_count; ++i) {
    const auto [mask, is_negated] = scores->masks[scores->mask_count - 1 - i];
    masks[i] = is_negated ? rewriter.emit("Not", {mask}) : mask;
  }
  Node& attention = rewriter.add(kAttention, {query, key, value, masks[0], masks[1]});
  FusedAttentionData& data = own_data(attention, {});
  data.scale = static_cast<float>(scores->scale);
  data.softcap = static_cast<float>(scores->softcap);
  data.fill = scores->fill.value_or(0);
  data.has_nan_as_zero = guarded != nullptr;
  data.group = is_grouped ? keys.times : 1;
  return rewriter.replace(node, attention.output());
}

bool absorb_attention_transposes(Rewriter& rewriter, Node& node) {
  if (node.is(kAttention)) {
    FusedAttentionData& data = own_data(node, node.data_as<FusedAttentionData>());
    for (size_t i = 0; i < std::size(data.input_orders); ++i) {
      const std::optional<Shape> order = permutation_of(node.input(i));
      if (!order) continue;
      data.input_orders[i] = *order;
      rewriter.set_input(node, i, node.input(i)->producer->input(0));
    }
    return true;
  }
  const std::optional<Shape> order = permutation_of(node.output());
  Node* attention = order ? made_only_by(node.input(0), kAttention) : nullptr;
  if (!attention) return false;
  const auto& data = attention->data_as<FusedAttentionData>();
  if (!data.result_order.empty()) return false;
  own_data(*attention, data).result_order = *order;
  return rewriter.absorb(*attention, node);
}

}  // namespace onnxlet
