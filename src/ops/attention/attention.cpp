// The standard's Attention on the CPU.
#include "ops/attention/attention_description.h"
#include "ops/attention/delivery.h"
#include "ops/attention/key_value_cache.h"
#include "ops/attention/plain_attention.h"
#include "ops/op.h"

namespace onnxlet {
namespace {

class StandardAttention final : public AttentionDescription {
 public:
  using AttentionDescription::AttentionDescription;

  void run(RunCall& call) override {
    const bool has_doubles =
        call.type(kQuery) == DType::Float64 || call.type(kValue) == DType::Float64;
    const DType type = has_doubles ? DType::Float64 : DType::Float32;
    Attention a = attention_;
    Tensor held[kMask + 1];
    held[kQuery] = call.converted(call.input(kQuery), type);
    a.query = query_.in(held[kQuery]);
    a.key = gather(call, kKey, key_, type, held[kKey]);
    a.value = gather(call, kValue, value_, type, held[kValue]);
    if (call.output().size() == 0 && (!wants_scores_ || call.output(3).size() == 0)) return;
    if (call.has(kMask)) {
      a.masks[0].is_boolean = call.type(kMask) == DType::Bool;
      held[kMask] = call.converted(call.input(kMask), a.masks[0].is_boolean ? DType::Bool : type);
      a.masks[0].elements.data = held[kMask].raw();
    }
    const Buffer extents = find_extents(call);
    a.extents = extents.data<KeyExtent>();
    const Tensor result = result_for(call, 0, type);
    a.result = HeadLayout(result.shape(), query_heads_).in(result);
    attend(a, type, wants_scores_ ? &call.output(3) : nullptr, stage_, call.workspace());
    deliver(call, 0, result);
  }

  const char* kernel() const override { return method_of(attention_); }

 private:
  Heads gather(RunCall& call, Input input, const HeadLayout& layout, DType type,
               Tensor& holder) const {
    const Tensor fresh = call.converted(call.input(input), type);
    if (!has_cache_) return layout.in(holder = fresh);
    const CacheUpdate update{size_t{input} + kPastKey - kKey, input, call.type(input),
                             attention_.keys};
    return update_cache(call, update, fresh, layout, holder);
  }

  Buffer find_extents(RunCall& call) const {
    const Attention& a = attention_;
    Buffer buffer = call.workspace().borrow(uint64_t{a.batches} * sizeof(KeyExtent));
    for (size_t b = 0; b < a.batches; ++b) {
      buffer.data<KeyExtent>()[b] =
          call.has(kLengths)
              ? extent_of(call.input(kLengths).data<int64_t>()[b])
              : KeyExtent{static_cast<int32_t>(unmasked_keys_), static_cast<int32_t>(past_)};
    }
    return buffer;
  }
};

constexpr OpRow kRows[] = {
    {"Attention", {23, 23}, {3, 6, 4}, kFloats, make<StandardAttention>, kWidens},
    {"Attention", {24}, {3, 7, 4}, kFloats, make<StandardAttention>, kWidens},
};

}  // namespace

OpRows attention_ops() { return kRows; }

}  // namespace onnxlet
