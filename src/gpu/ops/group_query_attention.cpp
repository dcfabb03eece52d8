// com.microsoft.GroupQueryAttention. One dispatch writes the caches and prepares the queries, and a
// second attends.
#include <algorithm>

#include "gpu/kernel.h"
#include "gpu/ops/attend.h"
#include "gpu/ops/head_rows.h"
#include "ops/attention/group_query_attention_description.h"

namespace onnxlet::gpu {
namespace {

class GroupQueryAttention final : public Described<GroupQueryAttentionDescription> {
 public:
  explicit GroupQueryAttention(NodeReader& node) : Described(node) {
    if (wants_scores_) decline("its shader does not give the scores");
    if (slides_) decline("its shader takes no sliding cache");
    if (quantized_[0] || quantized_[1]) decline("its shader takes no quantized cache");
  }

  void encode(EncodeCall& call) override {
    Attention a = attention_;
    a.keys = take_total(call, *call.on_host(kTotal));
    require_elements(a);
    const KeyExtents extents = find_extents(call, a.keys);

    RowsPart parts[] = {part_for(call, kQuery, query_), part_for(call, kKey, key_),
                        part_for(call, kValue, value_)};
    const bool changes_queries = rotates_ || call.has(kQueryNorm);
    parts[kQuery].target =
        changes_queries ? dense_heads(call, DType::Float32, query_.dims()) : parts[kQuery].fresh;
    parts[kKey].extend(call, kPastKey, 1, call.type(kQuery), a.keys, extents);
    parts[kValue].extend(call, kPastValue, 2, call.type(kQuery), a.keys, extents);
    write_rows(call, std::span(parts).subspan(changes_queries ? kQuery : kKey),
               {.extents = extents, .rotation = &rotation_, .ids_input = kPositions});

    const DeviceTensor result = call.output();
    AttentionOperands operands{parts[kQuery].target,
                               parts[kKey].target,
                               parts[kValue].target,
                               {result, HeadLayout(result.shape, query_heads_)},
                               extents};
    if (call.has(kBias)) operands.masks[0] = {call.input(kBias)};
    if (call.has(kSinks)) operands.sinks = call.input(kSinks);
    if (is_smooth_) operands.sink = 0;
    attend(call, a, operands);
  }

  // The total decides the length of the presents.
  static constexpr uint32_t kHostInputs = 1U << kTotal;
  static constexpr uint32_t kCheckedInputs = 1U << kLastIndices | 1U << kPositions;

 private:
  RowsPart part_for(EncodeCall& call, Input input, const HeadLayout& layout) const {
    // Keys and values that are empty are not read, and need no binding.
    RowsPart part{{call.input(call.has(input) && layout.length > 0 ? input : kQuery), layout}};
    if (input == kValue) return part;
    part.rotates = rotates_;
    if (call.has(kQueryNorm)) part.norm = call.input(size_t{kQueryNorm} + input);
    part.epsilon = epsilons_[input];
    return part;
  }

  KeyExtents find_extents(EncodeCall& call, size_t present) const {
    KeyExtents extents = equal_extents(present);
    const auto [least, most] = valid_lengths();
    extents.shift = 1;
    extents.least = least - 1;
    extents.most = (call.has(kBias) ? std::min(most, call.shape(kBias).back()) : most) - 1;
    extents.last_queries = is_prompt() ? 0 : query_.length;
    extents.read_lengths(
        call, kLastIndices, [&](int64_t last) { return extent_of(call, last); },
        "seqlens_k has {}, which does not fit the new tokens, the past, the bias and a total of {}",
        total_);
    return extents;
  }
};

constexpr KernelRow kRows[] = {
    {"com.microsoft.GroupQueryAttention", kReals | types(DType::Int32, DType::Int64),
     make_kernel<GroupQueryAttention>, GroupQueryAttention::kHostInputs, Weight::Heavy, Halves::All,
     0, GroupQueryAttention::kCheckedInputs},
};

}  // namespace

KernelRows group_query_attention_kernels() { return kRows; }

}  // namespace onnxlet::gpu
