#include "ops/attention/group_query_attention_description.h"

#include <algorithm>

#include "core/elements.h"
#include "ops/attention/head_attributes.h"
#include "ops/refusals.h"

namespace onnxlet {

GroupQueryAttentionDescription::GroupQueryAttentionDescription(NodeReader& node)
    : query_heads_(read_head_count(node, "num_heads")),
      key_heads_(read_head_count(node, "kv_num_heads")),
      scale_(read_nonzero_scale(node)),
      rotates_(node.flag("do_rotary")),
      is_smooth_(node.integer("smooth_softmax", 0) == 1),
      slides_(node.flag("sliding_window_cache")),
      rotation_{kCos, node.flag("rotary_interleaved")},
      quantized_{{node, "k_quant_type", kKeyScale}, {node, "v_quant_type", kValueScale}} {
  attention_.softcap = node.real("softcap", 0);
  attention_.guard = Attention::Guard::MaskedRows;
  const bool is_causal = node.flag("causal", true);
  if (is_causal) attention_.right = 0;
  // The window includes the query's own position.
  const int64_t window = node.integer("local_window_size", -1);
  require(window == -1 || (window > 0 && is_causal), "local_window_size may not be {}", window);
  if (window > 0) attention_.left = static_cast<int32_t>(std::min(window, kMaxElements) - 1);
  require(node.has_input(kKey) == node.has_input(kValue) &&
              node.has_input(kPastKey) == node.has_input(kPastValue),
          "keys and values must be given together");
  require(!slides_ || (window > 0 && node.has_input(kPastKey)),
          "sliding_window_cache needs local_window_size and a past");
  require(node.has_input(kQueryNorm) == node.has_input(kKeyNorm),
          "q_norm_weight and k_norm_weight must be given together");
  const float epsilon = node.real("qk_norm_epsilon", 1e-6F);
  epsilons_[0] = node.real("q_norm_epsilon", epsilon);
  epsilons_[1] = node.real("k_norm_epsilon", epsilon);
  const int64_t scores = node.integer("qk_output", 0);
  wants_scores_ = node.has_output(3);
  require(!wants_scores_ || scores == 1 || scores == 2, "qk_output may not be {}", scores);
  if (wants_scores_ && slides_) refuse_option(node, "qk_output");
  if (scores == 2) stage_ = ScoreStage::Weights;
  attention_.hidden_score = 0;
  refuse_input(node, kQueryLengths, "query_seqlens");
}

void GroupQueryAttentionDescription::reshape(ReshapeCall& call) {
  call.require_rank(kQuery, 3);
  call.require_same_type(kQuery, kKey, kPastKey);
  if (call.has(kKey)) {
    call.require_rank(kKey, 3);
    call.require_rank(kValue, 3);
    query_ = HeadLayout(call.shape(kQuery), query_heads_);
    key_ = HeadLayout(call.shape(kKey), key_heads_);
    value_ = HeadLayout(call.shape(kValue), key_heads_);
  } else {
    const HeadLayout all(call.shape(kQuery), query_heads_ + 2 * key_heads_);
    query_ = all.part(0, query_heads_);
    key_ = all.part(query_heads_, key_heads_);
    value_ = all.part(query_heads_ + key_heads_, key_heads_);
  }
  set_sizes(attention_, query_, key_, value_, scale_);
  // A layer that shares another's cache brings no keys of its own.
  require(key_.length == query_.length || key_.length == 0, "there are {} queries, but {} keys",
          query_.length, key_.length);
  past_ = checked_past(call, 0, key_);
  require(checked_past(call, 1, value_) == past_, "past_key and past_value differ in length");
  require(!slides_ || static_cast<int64_t>(past_) > attention_.left,
          "a sliding_window_cache of {} rows cannot hold a window of {}", past_,
          int64_t{attention_.left} + 1);
  check_options(call);
  call.declare(0, call.type(kQuery), packed_result_shape(attention_));
}

void GroupQueryAttentionDescription::infer(InferCall& call) const {
  declare_projection(call, kUnknownDim);
}

size_t GroupQueryAttentionDescription::take_total(const Call& call, const Tensor& total) {
  total_ = to_int(total);
  require(total_ >= 0, "total_sequence_length may not be {}", total_);
  rotation_.counts_up = is_prompt() || !call.has(kPositions);
  rotation_.id_strides = rotation_.counts_up ? Shape{0, 0} : Shape{query_.dims()[2], 1};
  return slides_ ? past_ : std::max<size_t>(total_, past_);
}

std::pair<int64_t, int64_t> GroupQueryAttentionDescription::valid_lengths() const {
  const int64_t least = is_prompt() ? 0 : static_cast<int64_t>(query_.length);
  if (slides_) return {least, total_};
  const auto past = static_cast<int64_t>(past_);
  const int64_t most = wants_scores_ ? total_ : std::max(total_, past);
  // The keys that are not new must be in the past. A prompt's are all new.
  const auto fresh = static_cast<int64_t>(key_.length);
  return {least, is_prompt() && fresh > 0 ? most : std::min(most, past + fresh)};
}

KeyExtent GroupQueryAttentionDescription::extent_of(const Call& call, int64_t last_index) const {
  const auto queries = static_cast<int64_t>(query_.length);
  const int64_t length = last_index + 1;
  const auto [least, most] = valid_lengths();
  require(length >= least && length <= most,
          "seqlens_k has {}, which does not fit {} new tokens, a past of {} and a total of {}",
          last_index, queries, past_, total_);
  require(!call.has(kBias) || call.shape(kBias).back() >= length,
          "attention_bias has fewer than {} columns", length);
  return {static_cast<int32_t>(length), static_cast<int32_t>(is_prompt() ? 0 : length - queries)};
}

// The length of the keys' past, or of the values'.
size_t GroupQueryAttentionDescription::checked_past(ReshapeCall& call, size_t which,
                                                    const HeadLayout& fresh) {
  QuantizedCache& quantized = quantized_[which];
  return past_length(call, kPastKey + which, quantized ? quantized.reshape(call, fresh) : fresh,
                     quantized ? types(quantized.type()) : kFloats);
}

void GroupQueryAttentionDescription::check_options(ReshapeCall& call) {
  const Shape dims = query_.dims();
  call.require_type(kLastIndices, types(DType::Int32));
  require(call.shape(kLastIndices).count() == query_.batches,
          "seqlens_k has shape {}, but the batch has {} entries", call.shape(kLastIndices),
          dims[0]);
  call.require_type(kTotal, types(DType::Int32));
  if (rotates_) {
    call.require_rank(kCos, 2);
    rotation_.reshape(call, 2, 2 * call.shape(kCos)[1], query_.depth);
  }
  if (call.has(kPositions)) {
    call.require_type(kPositions, types(DType::Int64));
    call.require_shape(kPositions, {dims[0], dims[2]});
  }
  if (call.has(kBias)) {
    call.require_type(kBias, kFloats);
    call.require_rank(kBias, 4);
    attention_.masks[0].elements = mask_strides(attention_, call.shape(kBias));
  }
  for (const Input input : {kSinks, kQueryNorm, kKeyNorm}) {
    if (!call.has(input)) continue;
    call.require_type(input, kFloats);
    call.require_shape(input, {dims[input == kSinks ? 1 : 3]});
  }
}

}  // namespace onnxlet
