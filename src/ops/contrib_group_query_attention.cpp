// com.microsoft.GroupQueryAttention: the attention of a decoder, with its rotary embedding and its
// cache. The cache may be of another floating-point type than the queries.
#include <algorithm>

#include "ops/key_value_cache.h"
#include "ops/op.h"
#include "ops/rotation.h"

namespace onnxlet {
namespace {

class GroupQueryAttention final : public Op {
 public:
  explicit GroupQueryAttention(NodeReader& node)
      : query_heads_(read_head_count(node, "num_heads")),
        key_heads_(read_head_count(node, "kv_num_heads")),
        scale_(read_nonzero_scale(node)),
        rotates_(node.flag("do_rotary")),
        is_smooth_(node.integer("smooth_softmax", 0) == 1),
        rotation_(kCos, node.flag("rotary_interleaved")) {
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
    refuse_the_rest(node);
  }

  void reshape(ReshapeCall& call) override {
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
    past_ = past_length(call, kPastKey, key_);
    require(past_length(call, kPastValue, value_) == past_,
            "past_key and past_value differ in length");
    check_options(call);
    call.declare(0, call.type(kQuery), packed_result_shape(attention_));
  }

  void run(RunCall& call) override {
    Attention a = attention_;
    const int64_t total = to_int(call.input(kTotal));
    require(total >= 0, "total_sequence_length may not be {}", total);
    a.keys = std::max<size_t>(total, past_);
    const Buffer table =
        call.workspace().borrow(uint64_t{a.batches} * (sizeof(KeyExtent) + sizeof(int32_t)));
    auto* extents = table.data<KeyExtent>();
    auto* kept = reinterpret_cast<int32_t*>(extents + a.batches);
    find_extents(call, total, extents, kept);
    a.extents = extents;

    const auto floats = [&](Input input) { return call.converted(call.input(input), kFloat); };
    Tensor query = floats(kQuery);
    Tensor key = call.has(kKey) ? floats(kKey) : query;
    const Tensor value = call.has(kValue) ? floats(kValue) : query;
    HeadLayout query_layout = query_;
    HeadLayout key_layout = key_;
    if (rotates_) {
      const bool is_prompt = total == static_cast<int64_t>(a.queries);
      rotate(call, extents, is_prompt, query, query_layout);
      rotate(call, extents, is_prompt, key, key_layout);
    }
    Tensor caches[2];
    const DType type = call.type(kQuery);
    a.query = query_layout.in(query);
    a.key = update_cache(call, {kPastKey, 1, type, a.keys, kept}, key, key_layout, caches[0]);
    a.value = update_cache(call, {kPastValue, 2, type, a.keys, kept}, value, value_, caches[1]);
    if (call.output().size() == 0) return;

    const Tensor bias = call.has(kBias) ? floats(kBias) : Tensor();
    a.masks[0].elements.data = bias.raw();
    Tensor sinks = call.has(kSinks) ? floats(kSinks) : Tensor();
    // smooth_softmax stands for sinks of 0.
    if (is_smooth_ && !call.has(kSinks)) sinks = Tensor::zeros(kFloat, {query_heads_});
    if (sinks.has_data()) a.sinks = sinks.data<float>();
    const Tensor result = result_for(call, 0, kFloat);
    a.result = HeadLayout(result.shape(), query_heads_).in(result);
    attend(a, call.workspace());
    deliver(call, 0, result);
  }

  const char* kernel() const override { return method_of(attention_); }

 private:
  static constexpr DType kFloat = DType::Float32;
  enum Input : uint8_t {
    kQuery,
    kKey,
    kValue,
    kPastKey,
    kPastValue,
    kLastIndices,
    kTotal,
    kCos,
    kSin,
    kPositions,
    kBias,
    kSinks,
    kRefused,
  };

  static void refuse_the_rest(NodeReader& node) {
    size_t index = kRefused;
    for (const char* name :
         {"k_scale", "v_scale", "q_norm_weight", "k_norm_weight", "query_seqlens"}) {
      refuse_input(node, index++, name);
    }
    for (const char* name : {"qk_output", "sliding_window_cache", "kv_cache_bit_width"}) {
      refuse_option(node, name);
    }
    for (const char* name : {"k_quant_type", "v_quant_type"}) {
      const std::string_view kind = node.text(name, "NONE");
      if (kind != "NONE") fail(Code::Unsupported, "{}={} is not supported", name, kind);
    }
    // These have an effect only with the norm weights.
    for (const char* name : {"qk_norm_epsilon", "q_norm_epsilon", "k_norm_epsilon"}) {
      node.ignore(name);
    }
  }

  void check_options(ReshapeCall& call) {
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
    if (call.has(kSinks)) {
      call.require_type(kSinks, kFloats);
      call.require_shape(kSinks, {dims[1]});
    }
  }

  // A first prompt is padded on the right. Later, each entry's new rows end its own sequence.
  void find_extents(RunCall& call, int64_t total, KeyExtent* extents, int32_t* kept) const {
    const auto queries = static_cast<int64_t>(query_.length);
    const auto past = static_cast<int64_t>(past_);
    for (size_t b = 0; b < query_.batches; ++b) {
      const int64_t length = int64_t{call.input(kLastIndices).data<int32_t>()[b]} + 1;
      const int64_t offset = total == queries ? 0 : length - queries;
      const int64_t rows = key_.length > 0 ? offset : length;
      require(length >= 0 && length <= std::max(total, past) && offset >= 0 && rows <= past,
              "seqlens_k has {}, which does not fit {} new tokens, a past of {} and a total of {}",
              length - 1, queries, past, total);
      require(!call.has(kBias) || call.shape(kBias).back() >= length,
              "attention_bias has fewer than {} columns", length);
      extents[b] = {static_cast<int32_t>(length), static_cast<int32_t>(offset)};
      kept[b] = static_cast<int32_t>(rows);
    }
  }

  // Replaces a tensor and its layout with the rotated ones.
  void rotate(RunCall& call, const KeyExtent* extents, bool is_prompt, Tensor& tensor,
              HeadLayout& layout) const {
    const int64_t* ids = call.has(kPositions) ? call.input(kPositions).data<int64_t>() : nullptr;
    const auto position = [&](size_t batch, size_t token) {
      if (ids && !is_prompt) return ids[batch * query_.length + token];
      return checked_add(ids ? ids[0] : extents[batch].offset, static_cast<int64_t>(token));
    };
    Tensor rotated = call.temporary(kFloat, layout.dims());
    const HeadLayout dense(rotated.shape(), 0);
    rotation_.apply(call, layout, tensor, dense.in(rotated), position);
    tensor = std::move(rotated);
    layout = dense;
  }

  int64_t query_heads_;
  int64_t key_heads_;
  std::optional<float> scale_;
  bool rotates_;
  bool is_smooth_;
  Rotation rotation_;

  Attention attention_;
  HeadLayout query_;
  HeadLayout key_;
  HeadLayout value_;
  size_t past_ = 0;
};

constexpr OpRow kRows[] = {
    {"com.microsoft.GroupQueryAttention",
     {1},
     {1, 17, 4},
     kHalves | types(DType::Float32),
     make<GroupQueryAttention>},
};

}  // namespace

OpRows contrib_group_query_attention_ops() { return kRows; }

}  // namespace onnxlet
