#include "ops/attention/linear_attention_description.h"

#include <utility>

#include "ops/attention/head_attributes.h"
#include "ops/refusals.h"

namespace onnxlet {

LinearAttentionDescription::LinearAttentionDescription(NodeReader& node, bool is_standard)
    : is_standard_(is_standard),
      query_heads_(read_head_count(node, "q_num_heads")),
      key_heads_(read_head_count(node, "kv_num_heads")),
      scale_(read_nonzero_scale(node)) {
  const auto rule = node.choice<Rule>("update_rule", "gated_delta|gated|delta|linear");
  require(node.has_input(kDecay) == (rule == Rule::GatedDelta || rule == Rule::Gated),
          "decay must be given with the gated rules, and only with them");
  require(node.has_input(kRate) == (rule == Rule::GatedDelta || rule == Rule::Delta),
          "beta must be given with the delta rules, and only with them");
  node.ignore("chunk_size");
  if (!is_standard) refuse_option(node, "state_window");
}

void LinearAttentionDescription::reshape(ReshapeCall& call) {
  call.require_same_type(kQuery, kKey, kState);
  call.require_same_type(kQuery, kDecay);
  for (size_t i = kQuery; i <= kRate; ++i) {
    if (i != kState && call.has(i)) call.require_rank(i, 3);
  }
  query_ = HeadLayout(call.shape(kQuery), query_heads_);
  key_ = HeadLayout(call.shape(kKey), heads_in_key(call.shape(kKey)[2]));
  value_ = HeadLayout(call.shape(kValue), key_heads_);
  if (!is_standard_) shared_ = {spread(query_), spread(key_)};
  set_sizes(attention_, query_, key_, value_, scale_);
  require(key_.length == query_.length, "there are {} queries, but {} keys", query_.length,
          key_.length);
  decay_ = gate_strides(call, kDecay, key_heads_ * key_.depth, key_.depth);
  rate_ = gate_strides(call, kRate, 1, 0);
  state_ = value_.dims();
  state_[2] = static_cast<int64_t>(key_.depth);
  if (call.has(kState)) {
    call.require_type(kState, kHalves | types(DType::Float32));
    call.require_shape(kState, state_);
  }
  call.declare(0, call.type(kQuery), packed_result_shape(attention_));
  call.declare(1, call.type(call.has(kState) ? kState : kQuery), state_);
}

// In com.microsoft, queries and keys may have fewer heads than the values.
int64_t LinearAttentionDescription::heads_in_key(int64_t width) const {
  const auto depth = static_cast<int64_t>(query_.depth);
  return is_standard_ || depth == 0 ? key_heads_ : width / depth;
}

// Makes such a layout count one head for each of the values', and returns how many are the same.
size_t LinearAttentionDescription::spread(HeadLayout& layout) const {
  if (value_.heads % layout.heads != 0) return 1;
  return value_.heads / std::exchange(layout.heads, value_.heads);
}

// For each token a gate has a number for each head, or else `width` of them, `step` to a head.
Heads LinearAttentionDescription::gate_strides(ReshapeCall& call, Input input, int64_t width,
                                               size_t step) const {
  if (!call.has(input)) return {};
  const bool is_per_head = call.shape(input)[2] == key_heads_;
  Shape shape = call.shape(kKey);
  shape[2] = is_per_head ? key_heads_ : width;
  call.require_shape(input, shape);
  const auto row = static_cast<size_t>(shape[2]);
  return {nullptr, key_.length * row, is_per_head ? 1 : step, row, is_per_head ? 0U : 1U};
}

}  // namespace onnxlet
