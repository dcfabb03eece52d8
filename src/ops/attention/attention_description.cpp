#include "ops/attention/attention_description.h"

#include <algorithm>
#include <cmath>

#include "ops/attention/head_attributes.h"

namespace onnxlet {
namespace {

int32_t read_window(NodeReader& node, const char* name) {
  const int64_t size = node.integer(name, -1);
  require(size >= -1, "{} may not be {}", name, size);
  return size < 0 || size > Attention::kUnbounded ? Attention::kUnbounded
                                                  : static_cast<int32_t>(size);
}

}  // namespace

AttentionDescription::AttentionDescription(NodeReader& node)
    : query_heads_(read_head_count(node, "q_num_heads", true)),
      key_heads_(read_head_count(node, "kv_num_heads", true)),
      scale_(read_scale(node)),
      pads_any_mask_(node.opset() >= 24),
      has_cache_(node.has_input(kPastKey) || node.has_output(1) || node.has_output(2)),
      wants_scores_(node.has_output(3)) {
  const int64_t mode = node.integer("qk_matmul_output_mode", 0);
  require(mode >= 0 && mode <= 3, "qk_matmul_output_mode may not be {}", mode);
  stage_ = static_cast<ScoreStage>(mode);
  // The softmax is never computed in less than float32.
  const DType precision = node.type("softmax_precision", DType::Float32);
  require(is_in(precision, kFloats), "softmax_precision may not be {}", precision);
  attention_.softcap = node.real("softcap", 0);
  attention_.guard = Attention::Guard::MaskedRows;
  attention_.masks[0].fill = -INFINITY;
  if (node.opset() >= 25) {
    attention_.left = read_window(node, "left_window_size");
    attention_.right = read_window(node, "right_window_size");
  }
  if (node.flag("is_causal")) attention_.right = 0;
  require(node.has_input(kPastKey) == node.has_input(kPastValue),
          "past_key and past_value must be given together");
  require(!node.has_input(kPastKey) || !node.has_input(kLengths),
          "nonpad_kv_seqlen may not be given with a past");
}

void AttentionDescription::reshape(ReshapeCall& call) {
  const size_t rank = call.shape(kQuery).size();
  call.require_rank(kKey, rank);
  call.require_rank(kValue, rank);
  call.require_same_type(kQuery, kKey, kValue);
  call.require_type(kValue, kFloats);
  query_ = HeadLayout(call.shape(kQuery), query_heads_);
  key_ = HeadLayout(call.shape(kKey), key_heads_);
  value_ = HeadLayout(call.shape(kValue), key_heads_);
  Attention& a = attention_;
  set_sizes(a, query_, key_, value_, scale_);
  past_ = past_length(call, kPastKey, key_);
  require(past_length(call, kPastValue, value_) == past_,
          "past_key and past_value differ in length");
  a.keys += past_;
  check_mask(call);
  Shape dims = query_.dims();
  if (call.has(kLengths)) {
    call.require_type(kLengths, types(DType::Int64));
    call.require_shape(kLengths, {dims[0]});
  }
  dims[3] = static_cast<int64_t>(a.value_depth);
  call.declare(0, call.type(kQuery), rank == 3 ? packed_result_shape(a) : dims);
  dims[3] = static_cast<int64_t>(a.keys);
  if (wants_scores_) call.declare(3, call.type(kQuery), dims);
}

KeyExtent AttentionDescription::extent_of(int64_t length) const {
  const Attention& a = attention_;
  require(length >= 0 && length <= static_cast<int64_t>(a.keys), kBadLength, length, a.keys);
  return {static_cast<int32_t>(std::min<size_t>(length, unmasked_keys_)),
          static_cast<int32_t>(length - static_cast<int64_t>(a.queries))};
}

// Keys past the end of a short mask are hidden. At opset 23 a single column broadcasts instead.
void AttentionDescription::check_mask(ReshapeCall& call) {
  unmasked_keys_ = attention_.keys;
  if (!call.has(kMask)) return;
  call.require_type(kMask, kNumbers | kBool);
  const Shape& mask = call.shape(kMask);
  attention_.masks[0].elements = mask_strides(attention_, mask);
  if (mask.empty() || (mask.back() == 1 && !pads_any_mask_)) return;
  require(mask.back() <= static_cast<int64_t>(attention_.keys) || mask.back() == 1,
          "attn_mask has shape {}, but there are {} keys", mask, attention_.keys);
  unmasked_keys_ = std::min<size_t>(mask.back(), attention_.keys);
}

}  // namespace onnxlet
