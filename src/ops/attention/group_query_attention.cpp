// com.microsoft.GroupQueryAttention on the CPU.
#include <algorithm>

#include "kernels/movement/strided_copy.h"
#include "kernels/reduction/normalize.h"
#include "ops/attention/delivery.h"
#include "ops/attention/group_query_attention_description.h"
#include "ops/attention/key_value_cache.h"
#include "ops/attention/plain_attention.h"
#include "ops/attention/quantized_cache.h"
#include "ops/attention/rotation.h"
#include "ops/op.h"

namespace onnxlet {
namespace {

class GroupQueryAttention final : public GroupQueryAttentionDescription {
 public:
  using GroupQueryAttentionDescription::GroupQueryAttentionDescription;

  void run(RunCall& call) override {
    Attention a = attention_;
    const size_t present = take_total(call, call.input(kTotal));
    const Buffer table =
        call.workspace().borrow(uint64_t{a.batches} * (sizeof(KeyExtent) + 3 * sizeof(int32_t)));
    auto* extents = table.data<KeyExtent>();
    auto* kept = reinterpret_cast<int32_t*>(extents + a.batches);
    int32_t* dropped = kept + a.batches;
    int32_t* starts = dropped + a.batches;
    for (size_t b = 0; b < a.batches; ++b) {
      extents[b] = extent_of(call, call.input(kLastIndices).data<int32_t>()[b]);
      kept[b] = key_.length > 0 ? extents[b].offset : extents[b].length;
    }
    a.extents = extents;

    const auto floats = [&](Input input) { return call.converted(call.input(input), kFloat); };
    Tensor operands[3];
    HeadLayout layouts[] = {query_, key_, value_};
    for (const Input input : {kQuery, kKey, kValue}) {
      operands[input] = call.has(input) ? floats(input) : operands[kQuery];
    }
    for (const Input input : {kQuery, kKey}) {
      if (call.has(kQueryNorm)) normalize(call, input, operands[input], layouts[input]);
      if (rotates_) rotate(call, extents, operands[input], layouts[input]);
    }
    const bool is_staged = slides_ && slide(extents, kept, dropped, starts);
    a.keys = is_staged ? past_ + key_.length : present;
    a.query = layouts[kQuery].in(operands[kQuery]);
    Tensor caches[2];
    for (const Input input : {kKey, kValue}) {
      const size_t i = input - kKey;
      const QuantizedCache& quantized = quantized_[i];
      if (quantized) quantize_rows(call, quantized, operands[input], layouts[input]);
      const DType type = quantized ? quantized.type() : call.type(kQuery);
      CacheUpdate update{kPastKey + i, input, type, present, kept, slides_ ? dropped : nullptr};
      Heads& rows = input == kKey ? a.key : a.value;
      rows = update_cache(call, update, operands[input], layouts[input], caches[i]);
      if (is_staged) {
        update = {update.past, CacheUpdate::kNoOutput, type, a.keys, kept};
        rows = update_cache(call, update, operands[input], layouts[input], caches[i]);
      }
      if (!quantized) continue;
      caches[i] = dequantize_rows(call, quantized, rows, a.keys);
      rows = HeadLayout(caches[i].shape(), 0).in(caches[i]);
    }
    Tensor* scores = nullptr;
    if (wants_scores_) {
      Shape dims = query_.dims();
      a.keys = dims[3] = total_;
      scores = &call.allocate(3, call.type(kQuery), dims);
    }
    if (call.output().size() == 0 && (!scores || scores->size() == 0)) return;

    Tensor bias = call.has(kBias) ? floats(kBias) : Tensor();
    if (slides_ && call.has(kBias)) bias = shifted_bias(call, bias, starts, a);
    a.masks[0].elements.data = bias.raw();
    Tensor sinks = call.has(kSinks) ? floats(kSinks) : Tensor();
    // smooth_softmax stands for sinks of 0.
    if (is_smooth_ && !call.has(kSinks)) sinks = Tensor::zeros(kFloat, {query_heads_});
    if (sinks.has_data()) a.sinks = sinks.data<float>();
    const Tensor result = result_for(call, 0, kFloat);
    a.result = HeadLayout(result.shape(), query_heads_).in(result);
    attend(a, kFloat, scores, stage_, call.workspace());
    deliver(call, 0, result);
  }

  const char* kernel() const override { return method_of(attention_); }

 private:
  static constexpr DType kFloat = DType::Float32;

  // The position in row 0 of a sliding cache that has seen this many tokens. A full cache drops
  // all that the next token does not see.
  int32_t first_held(int32_t tokens) const {
    const auto capacity = static_cast<int32_t>(past_);
    const int32_t stride = capacity - attention_.left;
    return tokens <= capacity ? 0 : ((tokens - capacity - 1) / stride + 1) * stride;
  }

  // Turns positions into the rows of a sliding cache, and leaves in `starts` the position of row 0.
  // Returns whether a query sees rows that the present drops. Then the rows are not the present's,
  // but those of the past followed by the new ones.
  bool slide(KeyExtent* extents, int32_t* kept, int32_t* dropped, int32_t* starts) const {
    bool is_staged = false;
    for (size_t b = 0; b < query_.batches; ++b) {
      const int32_t first_seen = std::max(extents[b].offset - attention_.left, 0);
      starts[b] = first_held(kept[b]);
      require(starts[b] <= first_seen, "the cache no longer holds position {}", first_seen);
      kept[b] -= starts[b];
      dropped[b] = first_held(extents[b].length) - starts[b];
      is_staged |= starts[b] + dropped[b] > first_seen;
    }
    for (size_t b = 0; b < query_.batches; ++b) {
      if (!is_staged) starts[b] += dropped[b];
      extents[b].length -= starts[b];
      extents[b].offset -= starts[b];
    }
    return is_staged;
  }

  // The bias has a column for each position. This gives one with a column for each row of a
  // sliding cache, and sets its strides.
  static Tensor shifted_bias(RunCall& call, const Tensor& bias, const int32_t* starts,
                             Attention& a) {
    Shape dims = bias.shape();
    dims[0] = static_cast<int64_t>(a.batches);
    dims[3] = static_cast<int64_t>(a.keys);
    Tensor shifted = call.temporary(kFloat, dims);
    const size_t rows = dims.count(1, 3);
    for (size_t b = 0; b < a.batches; ++b) {
      copy_rows(rows, a.extents[b].length * sizeof(float),
                bias.data<float>() + b * a.masks[0].elements.batch + starts[b],
                bias.dim(3) * sizeof(float), shifted.data<float>() + b * rows * a.keys,
                a.keys * sizeof(float), call.workspace());
    }
    a.masks[0].elements = mask_strides(a, dims);
    return shifted;
  }

  // Replaces the queries or the keys, and their layout, with the RMS norm of each head.
  void normalize(RunCall& call, Input input, Tensor& tensor, HeadLayout& layout) const {
    const Tensor weights = call.converted(call.input(size_t{kQueryNorm} + input), kFloat);
    const RowNormalization how{weights.data<float>(), nullptr, epsilons_[input], false};
    Tensor normalized = call.temporary(kFloat, layout.dims());
    const Heads rows = layout.in(tensor);
    for (size_t row = 0; row * layout.depth < normalized.size(); ++row) {
      const size_t matrix = row / layout.length;
      normalize_row(
          how, rows.at<float>(matrix / layout.heads, matrix % layout.heads, row % layout.length),
          normalized.data<float>() + row * layout.depth, layout.depth);
    }
    tensor = std::move(normalized);
    layout = HeadLayout(tensor.shape(), 0);
  }

  // Replaces a tensor and its layout with the rotated ones.
  void rotate(RunCall& call, const KeyExtent* extents, Tensor& tensor, HeadLayout& layout) const {
    const int64_t* ids = call.has(kPositions) ? call.input(kPositions).data<int64_t>() : nullptr;
    const auto position = [&](size_t batch, size_t token) {
      return rotation_.row_of(ids, batch, token, extents[batch].offset);
    };
    Tensor rotated = call.temporary(kFloat, layout.dims());
    const HeadLayout dense(rotated.shape(), 0);
    rotate_heads(call, rotation_, layout, tensor, dense.in(rotated), position);
    tensor = std::move(rotated);
    layout = dense;
  }
};

constexpr OpRow kRows[] = {
    {"com.microsoft.GroupQueryAttention",
     {1},
     {1, 17, 4},
     kHalves | types(DType::Float32),
     make<GroupQueryAttention>,
     kUnboundedTime},
};

}  // namespace

OpRows group_query_attention_ops() { return kRows; }

}  // namespace onnxlet
