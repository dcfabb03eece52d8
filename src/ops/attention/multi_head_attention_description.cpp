#include "ops/attention/multi_head_attention_description.h"

#include <algorithm>
#include <cfloat>

#include "ops/attention/head_attributes.h"
#include "ops/refusals.h"

namespace onnxlet {

PaddedAttention::PaddedAttention(NodeReader& node, size_t mask_input, size_t bias_input)
    : heads(read_head_count(node, "num_heads")),
      mask_input(mask_input),
      bias_input(bias_input),
      scale(read_nonzero_scale(node)),
      filter(node.real("mask_filter_value", -10000)),
      is_causal(node.flag("unidirectional")) {}

void PaddedAttention::plan(ReshapeCall& call, size_t past) {
  Attention& a = attention;
  set_sizes(a, query, key, value, scale);
  a.keys += past;
  a.right = is_causal && a.queries > 1 ? static_cast<int32_t>(past) : Attention::kUnbounded;
  has_padding = call.has(mask_input) && plan_padding(call);
  if (call.has(bias_input)) {
    call.require_type(bias_input, kFloats);
    call.require_rank(bias_input, 4);
    require(call.shape(bias_input)[3] == static_cast<int64_t>(a.keys),
            "attention_bias has shape {}, but there are {} keys", call.shape(bias_input), a.keys);
    a.masks[1].elements = mask_strides(a, call.shape(bias_input));
  }
  call.declare(0, call.type(0), packed_result_shape(a));
}

// A list has each entry's end, and then perhaps its start. Other masks are 0 at padding.
// Returns false for a single column, which broadcasts and so favours no key.
bool PaddedAttention::plan_padding(ReshapeCall& call) {
  call.require_type(mask_input, types(DType::Int32));
  const Shape& mask = call.shape(mask_input);
  if (mask.size() == 4) fail(Code::Unsupported, "a mask of rank 4 is not supported");
  const Shape dims = query.dims();
  const int64_t batch = dims[0];
  if (mask == Shape{batch, 1} || mask == Shape{1, 1}) return false;
  const auto keys = static_cast<int64_t>(attention.keys);
  padding_shape = {batch, 1, mask.size() == 3 ? dims[2] : 1, keys};
  const bool is_list =
      mask.size() == 1 && (mask[0] == batch || mask[0] == 2 * batch || mask[0] == 3 * batch + 2);
  require(is_list || mask == Shape{batch, keys} || mask == Shape{batch, dims[2], keys},
          "the mask has shape {}, but there are {} entries of {} queries and {} keys", mask, batch,
          dims[2], keys);
  attention.masks[0].elements = mask_strides(attention, padding_shape);
  return true;
}

MultiHeadAttentionDescription::MultiHeadAttentionDescription(NodeReader& node)
    : padded_(node, kMask, kScoreBias),
      has_cache_(node.has_input(kPastKey) || node.has_output(1) || node.has_output(2)),
      wants_scores_(node.has_output(3)) {
  require(node.has_input(kPastKey) == node.has_input(kPastValue),
          "past_key and past_value must be given together");
  require(node.has_input(kKey) || !node.has_input(kValue), "value may not be given without key");
  padded_.attention.hidden_score = -FLT_MAX;
}

void MultiHeadAttentionDescription::reshape(ReshapeCall& call) {
  call.require_same_type(kQuery, kKey, kMask);
  if (call.has(kKey)) call.require_rank(kQuery, 3);
  padded_.query = layout_of(call, kQuery);
  padded_.key = layout_of(call, kKey);
  padded_.value = layout_of(call, kValue);
  const size_t past = past_length(call, kPastKey, padded_.key);
  require(past_length(call, kPastValue, padded_.value) == past,
          "past_key and past_value differ in length");
  is_shared_ = call.has(kPastKey) && call.has(kPastLength);
  padded_.plan(call, is_shared_ ? used_rows(call, past) : past);
  if (call.has(kBias)) {
    if (!call.has(kValue)) fail(Code::Unsupported, "a bias with packed inputs is not supported");
    const int64_t width = 2 * padded_.query.dims()[3] + padded_.value.dims()[3];
    call.require_shape(kBias, {padded_.heads * width});
  }
  Shape scores = padded_.query.dims();
  scores[3] = static_cast<int64_t>(padded_.attention.keys);
  if (wants_scores_) call.declare(3, call.type(kQuery), scores);
}

// Of a past that has the size of the present.
size_t MultiHeadAttentionDescription::used_rows(ReshapeCall& call, size_t capacity) {
  call.require_type(kPastLength, types(DType::Int32));
  const int64_t used = to_int(call.input(kPastLength));
  const Shape dims = padded_.key.dims();
  require(used >= 0 && used + dims[2] <= static_cast<int64_t>(capacity),
          "past_sequence_length is {}, but the cache has {} rows, and {} are new", used, capacity,
          dims[2]);
  // Beams part only after the prompt.
  follows_beams_ = call.has(kBeams) && padded_.query.length == 1;
  if (follows_beams_) {
    call.require_type(kBeams, types(DType::Int32));
    call.require_rank(kBeams, 3);
    const Shape& beams = call.shape(kBeams);
    require(beams.count(0, 2) == padded_.key.batches && beams[2] >= used,
            "cache_indirection has shape {}, but there are {} entries with a past of {}", beams,
            dims[0], used);
  }
  return used;
}

size_t MultiHeadAttentionDescription::source_of(const Call& call, size_t operand) {
  while (!call.has(operand)) --operand;
  return operand;
}

HeadLayout MultiHeadAttentionDescription::layout_of(ReshapeCall& call, Input operand) const {
  const size_t source = source_of(call, operand);
  const Shape& shape = call.shape(source);
  HeadLayout layout;
  if (source == kValue || call.has(source + 1)) {
    layout = HeadLayout(shape, padded_.heads);
  } else {
    // [batch, length, heads, operands, depth]
    call.require_rank(source, 5);
    const auto operands = static_cast<int64_t>(kValue + 1 - source);
    call.require_shape(source, {shape[0], shape[1], padded_.heads, operands, shape[4]});
    layout = HeadLayout({shape[0], shape[1], padded_.heads * operands * shape[4]}, padded_.heads);
    layout.depth = shape[4];
    layout.offset = (operand - source) * layout.depth;
  }
  require(layout.dims()[1] == padded_.heads, "shape {} does not have {} heads", shape,
          padded_.heads);
  return layout;
}

ProjectedAttentionDescription::ProjectedAttentionDescription(NodeReader& node)
    : padded_(node, kMask, kScoreBias),
      widths_(node.integers("qkv_hidden_sizes")),
      has_cache_(node.has_input(kPast) || node.has_output(1)) {
  refuse_option(node, "do_rotary");
  refuse_option(node, "past_present_share_buffer");
  // It has an effect only with do_rotary.
  node.ignore("rotary_embedding_dim");
}

void ProjectedAttentionDescription::reshape(ReshapeCall& call) {
  call.require_rank(kProduct, 3);
  const Shape& x = call.shape(kProduct);
  const Shape widths = widths_.empty() ? Shape::filled(3, x[2] / 3) : widths_;
  require(widths.size() == 3 && std::ranges::min(widths) > 0 && std::ranges::max(widths) < x[2] &&
              widths[0] + widths[1] + widths[2] == x[2],
          "{} columns of weights cannot be split into {}", x[2], widths);
  HeadLayout* const layouts[] = {&padded_.query, &padded_.key, &padded_.value};
  for (size_t i = 0, offset = 0; i < 3; offset += widths[i++]) {
    HeadLayout& layout = *layouts[i] = HeadLayout({x[0], x[1], widths[i]}, padded_.heads);
    layout.offset = offset;
    layout.strides.row = x[2];
    layout.strides.batch = x[1] * x[2];
  }
  // Keys and values are stacked in the cache: [2, batch, heads, length, depth].
  present_ = padded_.key.dims();
  present_.insert(0, 2);
  present_[3] = 0;
  if (call.has(kPast)) {
    call.require_rank(kPast, 5);
    present_[3] = call.shape(kPast)[3];
    call.require_shape(kPast, present_);
    call.require_same_type(kProduct, kPast, kPast + 1);
  }
  padded_.plan(call, present_[3]);
  present_[3] += x[1];
  require(!has_cache_ || widths[1] == widths[2], "a cache needs keys and values of one size");
  if (has_cache_) call.declare(1, call.type(kProduct), present_);
}

}  // namespace onnxlet
