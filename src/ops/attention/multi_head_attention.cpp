// com.microsoft's MultiHeadAttention, and its Attention and QAttention. Those two become a matrix
// product and onnxlet.ProjectedAttention, which takes the product, and then Attention's own inputs
// from mask_index on, and Attention's attributes. DecoderMaskedMultiHeadAttention becomes
// MultiHeadAttention.
#include <algorithm>
#include <cfloat>

#include "kernels/movement/strided_copy.h"
#include "ops/attention/key_value_cache.h"
#include "ops/attention/plain_attention.h"
#include "ops/elementwise/elementwise.h"
#include "ops/op.h"

namespace onnxlet {
namespace {

constexpr DType kFloat = DType::Float32;
constexpr TypeSet kTypes = kHalves | types(kFloat);

// What the operators share: attributes, the padding mask and the bias of the scores.
class PaddedAttention : public Op {
 public:
  const char* kernel() const override { return method_of(attention_); }

 protected:
  PaddedAttention(NodeReader& node, size_t mask_input, size_t bias_input)
      : heads_(read_head_count(node, "num_heads")),
        mask_input_(mask_input),
        bias_input_(bias_input),
        scale_(read_nonzero_scale(node)),
        filter_(node.real("mask_filter_value", -10000)),
        is_causal_(node.flag("unidirectional")) {}

  // Follows the setting of the three layouts.
  void plan(ReshapeCall& call, size_t past) {
    Attention& a = attention_;
    set_sizes(a, query_, key_, value_, scale_);
    a.keys += past;
    a.right = is_causal_ && a.queries > 1 ? static_cast<int32_t>(past) : Attention::kUnbounded;
    has_padding_ = call.has(mask_input_) && plan_padding(call);
    if (call.has(bias_input_)) {
      call.require_type(bias_input_, kFloats);
      call.require_rank(bias_input_, 4);
      require(call.shape(bias_input_)[3] == static_cast<int64_t>(a.keys),
              "attention_bias has shape {}, but there are {} keys", call.shape(bias_input_),
              a.keys);
      a.masks[1].elements = mask_strides(a, call.shape(bias_input_));
    }
    call.declare(0, call.type(0), packed_result_shape(a));
  }

  void attend_to(RunCall& call, const Heads& query, const Heads& key, const Heads& value,
                 Tensor* scores = nullptr) const {
    if (call.output().size() == 0 && (!scores || scores->size() == 0)) return;
    Attention a = attention_;
    a.query = query;
    a.key = key;
    a.value = value;
    const Tensor padding = has_padding_ ? padding_terms(call) : Tensor();
    const Tensor bias =
        call.has(bias_input_) ? call.converted(call.input(bias_input_), kFloat) : Tensor();
    a.masks[0].elements.data = padding.raw();
    a.masks[1].elements.data = bias.raw();
    const Tensor result = result_for(call, 0, kFloat);
    a.result = HeadLayout(result.shape(), heads_).in(result);
    attend(a, kFloat, scores, ScoreStage::Masked, call.workspace());
    deliver(call, 0, result);
  }

  int64_t heads_;
  Attention attention_;
  HeadLayout query_;
  HeadLayout key_;
  HeadLayout value_;

 private:
  // A list has each entry's end, and then perhaps its start. Other masks are 0 at padding.
  // Returns false for a single column, which broadcasts and so favours no key.
  bool plan_padding(ReshapeCall& call) {
    call.require_type(mask_input_, types(DType::Int32));
    const Shape& mask = call.shape(mask_input_);
    if (mask.size() == 4) fail(Code::Unsupported, "a mask of rank 4 is not supported");
    const Shape dims = query_.dims();
    const int64_t batch = dims[0];
    if (mask == Shape{batch, 1} || mask == Shape{1, 1}) return false;
    const auto keys = static_cast<int64_t>(attention_.keys);
    padding_shape_ = {batch, 1, mask.size() == 3 ? dims[2] : 1, keys};
    const bool is_list =
        mask.size() == 1 && (mask[0] == batch || mask[0] == 2 * batch || mask[0] == 3 * batch + 2);
    require(is_list || mask == Shape{batch, keys} || mask == Shape{batch, dims[2], keys},
            "the mask has shape {}, but there are {} entries of {} queries and {} keys", mask,
            batch, dims[2], keys);
    attention_.masks[0].elements = mask_strides(attention_, padding_shape_);
    return true;
  }

  Tensor padding_terms(RunCall& call) const {
    const Tensor& mask = call.input(mask_input_);
    const int32_t* given = mask.data<int32_t>();
    const size_t batches = attention_.batches;
    const bool is_list = mask.rank() == 1;
    const bool has_starts = mask.size() == 2 * batches;
    Tensor terms = call.temporary(kFloat, padding_shape_);
    float* term = terms.data<float>();
    for (size_t i = 0; i < terms.size(); ++i) {
      const size_t b = i / attention_.keys;
      const auto key = static_cast<int32_t>(i % attention_.keys);
      const bool counts =
          is_list ? key < given[b] && (!has_starts || key >= given[batches + b]) : given[i] > 0;
      term[i] = counts ? 0 : filter_;
    }
    return terms;
  }

  size_t mask_input_;
  size_t bias_input_;
  std::optional<float> scale_;
  float filter_;
  bool is_causal_;
  bool has_padding_ = false;
  Shape padding_shape_;
};

class MultiHeadAttention final : public PaddedAttention {
 public:
  explicit MultiHeadAttention(NodeReader& node)
      : PaddedAttention(node, kMask, kScoreBias),
        has_cache_(node.has_input(kPastKey) || node.has_output(1) || node.has_output(2)),
        wants_scores_(node.has_output(3)) {
    require(node.has_input(kPastKey) == node.has_input(kPastValue),
            "past_key and past_value must be given together");
    require(node.has_input(kKey) || !node.has_input(kValue), "value may not be given without key");
    attention_.hidden_score = -FLT_MAX;
  }

  void reshape(ReshapeCall& call) override {
    call.require_same_type(kQuery, kKey, kMask);
    if (call.has(kKey)) call.require_rank(kQuery, 3);
    query_ = layout_of(call, kQuery);
    key_ = layout_of(call, kKey);
    value_ = layout_of(call, kValue);
    const size_t past = past_length(call, kPastKey, key_);
    require(past_length(call, kPastValue, value_) == past,
            "past_key and past_value differ in length");
    is_shared_ = call.has(kPastKey) && call.has(kPastLength);
    plan(call, is_shared_ ? used_rows(call, past) : past);
    if (call.has(kBias)) {
      if (!call.has(kValue)) fail(Code::Unsupported, "a bias with packed inputs is not supported");
      const int64_t width = 2 * query_.dims()[3] + value_.dims()[3];
      call.require_shape(kBias, {heads_ * width});
    }
    Shape scores = query_.dims();
    scores[3] = static_cast<int64_t>(attention_.keys);
    if (wants_scores_) call.declare(3, call.type(kQuery), scores);
  }

  void run(RunCall& call) override {
    Tensor held[kValue + 1];
    const Heads query = gather(call, kQuery, query_, held[kQuery]);
    const Heads key = gather(call, kKey, key_, held[kKey]);
    const Heads value = gather(call, kValue, value_, held[kValue]);
    attend_to(call, query, key, value, wants_scores_ ? &call.output(3) : nullptr);
  }

 private:
  enum Input : uint8_t {
    kQuery,
    kKey,
    kValue,
    kBias,
    kMask,
    kScoreBias,
    kPastKey,
    kPastValue,
    kPastLength,
    kBeams,
  };

  // Of a past that has the size of the present.
  size_t used_rows(ReshapeCall& call, size_t capacity) {
    call.require_type(kPastLength, types(DType::Int32));
    const int64_t used = to_int(call.input(kPastLength));
    const Shape dims = key_.dims();
    require(used >= 0 && used + dims[2] <= static_cast<int64_t>(capacity),
            "past_sequence_length is {}, but the cache has {} rows, and {} are new", used, capacity,
            dims[2]);
    // Beams part only after the prompt.
    follows_beams_ = call.has(kBeams) && query_.length == 1;
    if (follows_beams_) {
      call.require_type(kBeams, types(DType::Int32));
      call.require_rank(kBeams, 3);
      const Shape& beams = call.shape(kBeams);
      require(beams.count(0, 2) == key_.batches && beams[2] >= used,
              "cache_indirection has shape {}, but there are {} entries with a past of {}", beams,
              dims[0], used);
    }
    return used;
  }

  // Each row of an entry's past is that of the beam which cache_indirection names.
  Tensor rows_of_beams(RunCall& call, const Heads& cache, const HeadLayout& fresh) const {
    const Tensor& table = call.input(kBeams);
    const size_t beams = table.dim(1);
    const size_t keys = attention_.keys;
    Shape dims = fresh.dims();
    dims[2] = static_cast<int64_t>(keys);
    Tensor rows = call.temporary(kFloat, dims);
    const Heads target = HeadLayout(dims, 0).in(rows);
    for (size_t i = 0; rows.size() > 0 && i < fresh.batches * keys; ++i) {
      const size_t b = i / keys;
      const size_t key = i % keys;
      size_t source = b;
      if (key < keys - fresh.length) {
        const int32_t beam = table.data<int32_t>()[b * table.dim(2) + key];
        require(static_cast<size_t>(beam) < beams,
                "cache_indirection has {}, but there are {} beams", beam, beams);
        source = b - b % beams + beam;
      }
      for (size_t h = 0; h < fresh.heads; ++h) {
        std::copy_n(cache.at<float>(source, h, key), fresh.depth, target.at<float>(b, h, key));
      }
    }
    return rows;
  }

  // Those that are left out are packed into the last that is given.
  static size_t source_of(const Call& call, size_t operand) {
    while (!call.has(operand)) --operand;
    return operand;
  }

  HeadLayout layout_of(ReshapeCall& call, Input operand) const {
    const size_t source = source_of(call, operand);
    const Shape& shape = call.shape(source);
    HeadLayout layout;
    if (source == kValue || call.has(source + 1)) {
      layout = HeadLayout(shape, heads_);
    } else {
      // [batch, length, heads, operands, depth]
      call.require_rank(source, 5);
      const auto operands = static_cast<int64_t>(kValue + 1 - source);
      call.require_shape(source, {shape[0], shape[1], heads_, operands, shape[4]});
      layout = HeadLayout({shape[0], shape[1], heads_ * operands * shape[4]}, heads_);
      layout.depth = shape[4];
      layout.offset = (operand - source) * layout.depth;
    }
    require(layout.dims()[1] == heads_, "shape {} does not have {} heads", shape, heads_);
    return layout;
  }

  Heads gather(RunCall& call, Input operand, const HeadLayout& layout, Tensor& holder) const {
    Tensor fresh = call.converted(call.input(source_of(call, operand)), kFloat);
    // Keys and values of rank 4 are an earlier run's, and have had their bias.
    if (call.has(kBias) && fresh.rank() == 3) {
      const Tensor all = call.converted(call.input(kBias), kFloat);
      const float* part = all.data<float>() + operand * query_.heads * query_.depth;
      fresh =
          combined(call, BinaryKind::Add, fresh, Tensor::copy_of(kFloat, {fresh.shape()[2]}, part));
    }
    if (operand == kQuery || !has_cache_) return layout.in(holder = fresh);
    CacheUpdate update{size_t{operand} + kPastKey - kKey, operand, call.type(kQuery),
                       attention_.keys};
    if (!is_shared_) return update_cache(call, update, fresh, layout, holder);
    const Buffer kept = call.workspace().borrow(uint64_t{layout.batches} * sizeof(int32_t));
    std::fill_n(kept.data<int32_t>(), layout.batches, attention_.keys - layout.length);
    update.length = call.shape(kPastKey)[2];
    update.kept = kept.data<int32_t>();
    update.overwrites = true;
    const Heads cache = update_cache(call, update, fresh, layout, holder);
    if (!follows_beams_) return cache;
    holder = rows_of_beams(call, cache, layout);
    return HeadLayout(holder.shape(), 0).in(holder);
  }

  bool has_cache_;
  bool wants_scores_;
  bool is_shared_ = false;  // the past has the size of the present
  bool follows_beams_ = false;
};

class ProjectedAttention final : public PaddedAttention {
 public:
  explicit ProjectedAttention(NodeReader& node)
      : PaddedAttention(node, kMask, kScoreBias),
        widths_(node.integers("qkv_hidden_sizes")),
        has_cache_(node.has_input(kPast) || node.has_output(1)) {
    refuse_option(node, "do_rotary");
    refuse_option(node, "past_present_share_buffer");
    // It has an effect only with do_rotary.
    node.ignore("rotary_embedding_dim");
  }

  void reshape(ReshapeCall& call) override {
    call.require_rank(kProduct, 3);
    const Shape& x = call.shape(kProduct);
    const Shape widths = widths_.empty() ? Shape::filled(3, x[2] / 3) : widths_;
    require(widths.size() == 3 && std::ranges::min(widths) > 0 && std::ranges::max(widths) < x[2] &&
                widths[0] + widths[1] + widths[2] == x[2],
            "{} columns of weights cannot be split into {}", x[2], widths);
    HeadLayout* const layouts[] = {&query_, &key_, &value_};
    for (size_t i = 0, offset = 0; i < 3; offset += widths[i++]) {
      HeadLayout& layout = *layouts[i] = HeadLayout({x[0], x[1], widths[i]}, heads_);
      layout.offset = offset;
      layout.strides.row = x[2];
      layout.strides.batch = x[1] * x[2];
    }
    // Keys and values are stacked in the cache: [2, batch, heads, length, depth].
    present_ = key_.dims();
    present_.insert(0, 2);
    present_[3] = 0;
    if (call.has(kPast)) {
      call.require_rank(kPast, 5);
      present_[3] = call.shape(kPast)[3];
      call.require_shape(kPast, present_);
      call.require_same_type(kProduct, kPast, kPast + 1);
    }
    plan(call, present_[3]);
    present_[3] += x[1];
    require(!has_cache_ || widths[1] == widths[2], "a cache needs keys and values of one size");
    if (has_cache_) call.declare(1, kFloat, present_);
  }

  void run(RunCall& call) override {
    const Tensor& product = call.input(kProduct);
    if (!has_cache_) {
      attend_to(call, query_.in(product), key_.in(product), value_.in(product));
      return;
    }
    Tensor present = call.output_count() > 1 ? call.output(1) : call.temporary(kFloat, present_);
    const Shape strides = present_.strides();
    float* fresh = present.data<float>();
    if (call.has(kPast)) {
      const Shape& past = call.shape(kPast);
      StridedCopy(sizeof(float), past, past.strides(), strides)(call.input(kPast).raw(), fresh,
                                                                call.workspace());
      fresh += past[3] * past[4];
    }
    const Shape& x = product.shape();
    const int64_t depth = present_[4];
    const StridedCopy append(sizeof(float), {2, x[0], heads_, x[1], depth},
                             {heads_ * depth, x[1] * x[2], depth, x[2], 1}, strides);
    append(key_.in(product).data, fresh, call.workspace());
    HeadLayout cache(present_.slice(1), 0);
    const Heads key = cache.in(present);
    cache.offset = present.size() / 2;
    attend_to(call, query_.in(product), key, cache.in(present));
  }

 private:
  enum Input : uint8_t { kProduct, kMask, kPast, kScoreBias };

  Shape widths_;
  bool has_cache_;
  Shape present_;
};

// The new node takes over the attributes, and checks them.
Node& add_heir(NodeReader& node, Graph& graph, const char* op, std::initializer_list<Edge*> inputs,
               size_t outputs) {
  Node& heir = graph.add_node(node.node(), op, inputs, outputs);
  for (const Attribute& attribute : node.node().attributes) {
    Attribute& copy = heir.reset(attribute.name, attribute.kind);
    copy.ints = attribute.ints;
    copy.floats = attribute.floats;
    node.ignore(attribute.name.c_str());
  }
  return heir;
}

std::vector<Edge*> add_attention(NodeReader& node, Graph& graph,
                                 std::initializer_list<Edge*> inputs) {
  const size_t outputs = node.has_output(1) ? 2 : 1;
  return add_heir(node, graph, "onnxlet.ProjectedAttention", inputs, outputs).outputs;
}

// beam_width is left out, since the shape of cache_indirection tells it.
std::vector<Edge*> lower_decoder_attention(NodeReader& node, Graph& graph) {
  const auto in = [&](size_t index) { return node.input(index); };
  if (!in(1)) fail(Code::Unsupported, "packed queries, keys and values are not supported");
  Edge* past_length = node.flag("past_present_share_buffer") ? in(7) : nullptr;
  Node& attention =
      add_heir(node, graph, "com.microsoft.MultiHeadAttention",
               {in(0), in(1), in(2), in(10), in(3), in(4), in(5), in(6), past_length, in(9)},
               node.output_count());
  attention.erase("past_present_share_buffer");
  attention.erase("output_qk");
  // Cross attention gives its scores and no presents, which would be copies of its keys and values.
  for (size_t i = 1; i < node.output_count(); ++i) {
    if (!node.has_output(i)) attention.outputs[i] = nullptr;
  }
  return attention.outputs;
}

std::vector<Edge*> lower_attention(NodeReader& node, Graph& graph) {
  const auto in = [&](size_t index) { return node.input(index); };
  Edge* product = graph.add_node(node.node(), "MatMul", {in(0), in(1)}).output();
  if (in(2)) product = graph.add_node(node.node(), "Add", {product, in(2)}).output();
  return add_attention(node, graph, {product, in(3), in(4), in(5)});
}

std::vector<Edge*> lower_quantized_attention(NodeReader& node, Graph& graph) {
  const auto in = [&](size_t index) { return node.input(index); };
  Node& product = graph.add_node(node.node(), "com.microsoft.MatMulIntegerToFloat",
                                 {in(0), in(1), in(3), in(4), in(6), in(7), in(2)});
  return add_attention(node, graph, {product.output(), in(5), in(8)});
}

constexpr OpRow kRows[] = {
    {"com.microsoft.MultiHeadAttention", {1}, {1, 10, 4}, kTypes, make<MultiHeadAttention>},
    {"com.microsoft.DecoderMaskedMultiHeadAttention",
     {1},
     {1, 11, 4},
     kTypes,
     lower_decoder_attention},
    {"com.microsoft.Attention", {1}, {2, 7, 2}, kTypes, lower_attention},
    {"com.microsoft.QAttention", {1}, {5, 9, 2}, kBytes, lower_quantized_attention},
    {"onnxlet.ProjectedAttention", {1}, {1, 4, 2}, kTypes, make<ProjectedAttention>, kHalfAsFloat},
};

}  // namespace

OpRows multi_head_attention_ops() { return kRows; }

}  // namespace onnxlet
