// The standard's Attention, and the one that passes make of its spelled-out forms.
#include <utility>

#include "gpu/kernel.h"
#include "gpu/ops/attend.h"
#include "gpu/ops/head_rows.h"
#include "ops/attention/attention_description.h"
#include "ops/attention/fused_attention_description.h"

namespace onnxlet::gpu {
namespace {

class FusedAttention final : public Described<FusedAttentionDescription> {
 public:
  using Described::Described;

  void encode(EncodeCall& call) override {
    if (outer_.count() > kMostDispatches) decline("it has too many batches of batches");
    for (size_t index = 0; index < outer_.count(); ++index) {
      const auto heads = [&](size_t operand) -> DeviceHeads {
        const DeviceTensor tensor = operand == kResult ? call.output() : call.cache_input(operand);
        return {tensor, locate(operand, tensor.shape, index)};
      };
      AttentionOperands operands{heads(kQuery), heads(kKey), heads(kValue), heads(kResult),
                                 equal_extents(attention_.keys)};
      for (size_t i = 0; i < 2; ++i) {
        if (!call.has(kMask + i)) continue;
        const DeviceHeads mask = heads(kMask + i);
        attention_.masks[i].elements = mask.layout.strides;
        operands.masks[i] = {mask.tensor, DeviceMask::Kind::Plain, mask.layout.offset};
      }
      attend(call, attention_, operands);
    }
  }

 private:
  // Axes before the batch and the heads take a dispatch for each index.
  static constexpr size_t kMostDispatches = 256;
};

class StandardAttention final : public Described<AttentionDescription> {
 public:
  explicit StandardAttention(NodeReader& node) : Described(node) {
    if (wants_scores_) decline("its shader does not give the scores");
  }

  void encode(EncodeCall& call) override {
    const Attention& a = attention_;
    require_elements(a);
    const DeviceTensor result = call.output();
    AttentionOperands operands{{call.input(kQuery), query_},
                               {call.input(kKey), key_},
                               {call.input(kValue), value_},
                               {result, HeadLayout(result.shape, query_heads_)},
                               equal_extents(unmasked_keys_, past_)};
    if (has_cache_) {
      RowsPart parts[] = {{operands.key}, {operands.value}};
      const KeyExtents all = equal_extents(a.keys, past_);
      parts[0].extend(call, kPastKey, 1, call.type(kKey), a.keys, all);
      parts[1].extend(call, kPastValue, 2, call.type(kValue), a.keys, all);
      write_rows(call, parts, {all});
      operands.key = parts[0].target;
      operands.value = parts[1].target;
    }
    if (call.has(kMask)) operands.masks[0] = {call.input(kMask)};
    if (call.has(kLengths)) {
      KeyExtents& extents = operands.extents;
      extents.most = static_cast<int64_t>(a.keys);
      extents.last_queries = a.queries;
      extents.read_lengths(
          call, kLengths, [&](int64_t length) { return extent_of(length); }, kBadLength,
          extents.most);
    }
    attend(call, a, operands);
  }
};

constexpr KernelRow kRows[] = {
    {"Attention", kReals | kIntegers | kBool, make_kernel<StandardAttention>, 0, Weight::Heavy,
     Halves::All},
    {"onnxlet.Attention", kReals | kBool, make_kernel<FusedAttention>, 0, Weight::Heavy,
     Halves::All},
};

}  // namespace

KernelRows attention_kernels() { return kRows; }

}  // namespace onnxlet::gpu
