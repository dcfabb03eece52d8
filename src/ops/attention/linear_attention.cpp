// LinearAttention, of the standard and of com.microsoft.
#include "kernels/attention/linear_attention.h"

#include <cstring>
#include <utility>

#include "kernels/elementwise/convert.h"
#include "ops/attention/delivery.h"
#include "ops/attention/head_attributes.h"
#include "ops/attention/heads.h"
#include "ops/op.h"
#include "ops/refusals.h"

namespace onnxlet {
namespace {

constexpr TypeSet kTypes = kHalves | types(DType::Float32);

class LinearAttention final : public Op {
 public:
  LinearAttention(NodeReader& node, bool is_standard)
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

  void reshape(ReshapeCall& call) override {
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
      call.require_type(kState, kTypes);
      call.require_shape(kState, state_);
    }
    call.declare(0, call.type(kQuery), packed_result_shape(attention_));
    call.declare(1, call.type(call.has(kState) ? kState : kQuery), state_);
  }

  void run(RunCall& call) override {
    Tensor floats[kRate + 1];
    for (size_t i = kQuery; i <= kRate; ++i) {
      if (i != kState && call.has(i)) floats[i] = call.converted(call.input(i), DType::Float32);
    }
    const bool gives_state = call.output_count() > 1;
    Tensor state =
        gives_state ? result_for(call, 1, DType::Float32) : call.temporary(DType::Float32, state_);
    if (call.has(kState)) {
      convert(call.type(kState), call.input(kState).raw(), state.type(), state.raw(), state.size());
    } else {
      std::memset(state.raw(), 0, state.bytes());
    }
    const Tensor result = result_for(call, 0, DType::Float32);
    attention_.query = query_.in(floats[kQuery]);
    attention_.key = key_.in(floats[kKey]);
    attention_.value = value_.in(floats[kValue]);
    attention_.result = HeadLayout(result.shape(), query_.dims()[1]).in(result);
    decay_.data = floats[kDecay].raw();
    rate_.data = floats[kRate].raw();
    attend_linearly(attention_, shared_, decay_, rate_, state.data<float>(), call.workspace());
    deliver(call, 0, result);
    if (gives_state) deliver(call, 1, state);
  }

 private:
  enum Input : uint8_t { kQuery, kKey, kValue, kState, kDecay, kRate };
  enum class Rule : uint8_t { GatedDelta, Gated, Delta, Linear };

  // In com.microsoft, queries and keys may have fewer heads than the values.
  int64_t heads_in_key(int64_t width) const {
    const auto depth = static_cast<int64_t>(query_.depth);
    return is_standard_ || depth == 0 ? key_heads_ : width / depth;
  }

  // Makes such a layout count one head for each of the values', and returns how many are the same.
  size_t spread(HeadLayout& layout) const {
    if (value_.heads % layout.heads != 0) return 1;
    return value_.heads / std::exchange(layout.heads, value_.heads);
  }

  // For each token a gate has a number for each head, or else `width` of them, `step` to a head.
  Heads gate_strides(ReshapeCall& call, Input input, int64_t width, size_t step) const {
    if (!call.has(input)) return {};
    const bool is_per_head = call.shape(input)[2] == key_heads_;
    Shape shape = call.shape(kKey);
    shape[2] = is_per_head ? key_heads_ : width;
    call.require_shape(input, shape);
    const auto row = static_cast<size_t>(shape[2]);
    return {nullptr, key_.length * row, is_per_head ? 1 : step, row, is_per_head ? 0U : 1U};
  }

  bool is_standard_;
  int64_t query_heads_;
  int64_t key_heads_;
  std::optional<float> scale_;

  Attention attention_;
  HeadLayout query_;
  HeadLayout key_;
  HeadLayout value_;
  SharedHeads shared_;
  Heads decay_;
  Heads rate_;
  Shape state_;
};

constexpr OpRow kRows[] = {
    {"LinearAttention", {27}, {3, 6, 2}, kTypes, make<LinearAttention, true>},
    {"com.microsoft.LinearAttention", {1}, {3, 6, 2}, kTypes, make<LinearAttention, false>},
};

}  // namespace

OpRows linear_attention_ops() { return kRows; }

}  // namespace onnxlet
