// com.microsoft's MultiHeadAttention and its kin on the CPU. Attention and QAttention become a
// matrix product and onnxlet.ProjectedAttention. DecoderMaskedMultiHeadAttention becomes
// MultiHeadAttention.
#include <algorithm>

#include "kernels/movement/strided_copy.h"
#include "ops/attention/delivery.h"
#include "ops/attention/key_value_cache.h"
#include "ops/attention/multi_head_attention_description.h"
#include "ops/attention/plain_attention.h"
#include "ops/elementwise/elementwise.h"

namespace onnxlet {
namespace {

constexpr DType kFloat = DType::Float32;
constexpr TypeSet kTypes = kHalves | types(kFloat);

Tensor padding_terms(RunCall& call, const PaddedAttention& padded) {
  const Tensor& mask = call.input(padded.mask_input);
  const int32_t* given = mask.data<int32_t>();
  const size_t batches = padded.attention.batches;
  const bool is_list = mask.rank() == 1;
  const bool has_starts = mask.size() == 2 * batches;
  Tensor terms = call.temporary(kFloat, padded.padding_shape);
  float* term = terms.data<float>();
  for (size_t i = 0; i < terms.size(); ++i) {
    const size_t b = i / padded.attention.keys;
    const auto key = static_cast<int32_t>(i % padded.attention.keys);
    const bool counts =
        is_list ? key < given[b] && (!has_starts || key >= given[batches + b]) : given[i] > 0;
    term[i] = counts ? 0 : padded.filter;
  }
  return terms;
}

void attend_to(RunCall& call, const PaddedAttention& padded, const Heads& query, const Heads& key,
               const Heads& value, Tensor* scores = nullptr) {
  if (call.output().size() == 0 && (!scores || scores->size() == 0)) return;
  Attention a = padded.attention;
  a.query = query;
  a.key = key;
  a.value = value;
  const Tensor padding = padded.has_padding ? padding_terms(call, padded) : Tensor();
  const Tensor bias = call.has(padded.bias_input)
                          ? call.converted(call.input(padded.bias_input), kFloat)
                          : Tensor();
  a.masks[0].elements.data = padding.raw();
  a.masks[1].elements.data = bias.raw();
  const Tensor result = result_for(call, 0, kFloat);
  a.result = HeadLayout(result.shape(), padded.heads).in(result);
  attend(a, kFloat, scores, ScoreStage::Masked, call.workspace());
  deliver(call, 0, result);
}

class MultiHeadAttention final : public MultiHeadAttentionDescription {
 public:
  using MultiHeadAttentionDescription::MultiHeadAttentionDescription;

  void run(RunCall& call) override {
    Tensor held[kValue + 1];
    const Heads query = gather(call, kQuery, padded_.query, held[kQuery]);
    const Heads key = gather(call, kKey, padded_.key, held[kKey]);
    const Heads value = gather(call, kValue, padded_.value, held[kValue]);
    attend_to(call, padded_, query, key, value, wants_scores_ ? &call.output(3) : nullptr);
  }

  const char* kernel() const override { return method_of(padded_.attention); }

 private:
  // Each row of an entry's past is that of the beam which cache_indirection names.
  Tensor rows_of_beams(RunCall& call, const Heads& cache, const HeadLayout& fresh) const {
    const Tensor& table = call.input(kBeams);
    const size_t beams = table.dim(1);
    const size_t keys = padded_.attention.keys;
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

  Heads gather(RunCall& call, Input operand, const HeadLayout& layout, Tensor& holder) const {
    Tensor fresh = call.converted(call.input(source_of(call, operand)), kFloat);
    if (takes_bias(call, operand)) {
      const Tensor all = call.converted(call.input(kBias), kFloat);
      const float* part = all.data<float>() + bias_start(operand);
      fresh =
          combined(call, BinaryKind::Add, fresh, Tensor::copy_of(kFloat, {fresh.shape()[2]}, part));
    }
    if (operand == kQuery || !has_cache_) return layout.in(holder = fresh);
    CacheUpdate update{size_t{operand} + kPastKey - kKey, operand, call.type(kQuery),
                       padded_.attention.keys};
    if (!is_shared_) return update_cache(call, update, fresh, layout, holder);
    const Buffer kept = call.workspace().borrow(uint64_t{layout.batches} * sizeof(int32_t));
    std::fill_n(kept.data<int32_t>(), layout.batches, padded_.attention.keys - layout.length);
    update.length = call.shape(kPastKey)[2];
    update.kept = kept.data<int32_t>();
    update.overwrites = true;
    const Heads cache = update_cache(call, update, fresh, layout, holder);
    if (!follows_beams_) return cache;
    holder = rows_of_beams(call, cache, layout);
    return HeadLayout(holder.shape(), 0).in(holder);
  }
};

class ProjectedAttention final : public ProjectedAttentionDescription {
 public:
  using ProjectedAttentionDescription::ProjectedAttentionDescription;

  void run(RunCall& call) override {
    const Tensor& product = call.input(kProduct);
    if (!has_cache_) {
      attend_to(call, padded_, padded_.query.in(product), padded_.key.in(product),
                padded_.value.in(product));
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
    const StridedCopy append(sizeof(float), {2, x[0], padded_.heads, x[1], depth},
                             {padded_.heads * depth, x[1] * x[2], depth, x[2], 1}, strides);
    append(padded_.key.in(product).data, fresh, call.workspace());
    HeadLayout cache(present_.slice(1), 0);
    const Heads key = cache.in(present);
    cache.offset = present.size() / 2;
    attend_to(call, padded_, padded_.query.in(product), key, cache.in(present));
  }

  const char* kernel() const override { return method_of(padded_.attention); }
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
    {"com.microsoft.MultiHeadAttention",
     {1},
     {1, 10, 4},
     kTypes,
     make<MultiHeadAttention>,
     kWidens},
    {"com.microsoft.DecoderMaskedMultiHeadAttention",
     {1},
     {1, 11, 4},
     kTypes,
     lower_decoder_attention},
    {"com.microsoft.Attention", {1}, {2, 7, 2}, kTypes, lower_attention},
    {"com.microsoft.QAttention", {1}, {5, 9, 2}, kBytes, lower_quantized_attention},
    {"onnxlet.ProjectedAttention",
     {1},
     {1, 4, 2},
     kTypes,
     make<ProjectedAttention>,
     kHalfAsFloat | kWidens},
};

}  // namespace

OpRows multi_head_attention_ops() { return kRows; }

}  // namespace onnxlet
