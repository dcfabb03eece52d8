// onnxlet.Attention on the CPU.
#include "kernels/attention/attention.h"
#include "ops/attention/fused_attention_description.h"

namespace onnxlet {
namespace {

class FusedAttention final : public FusedAttentionDescription {
 public:
  using FusedAttentionDescription::FusedAttentionDescription;

  void run(RunCall& call) override {
    Attention& a = attention_;
    Heads* const operands[] = {
        &a.query, &a.key, &a.value, &a.masks[0].elements, &a.masks[1].elements, &a.result};
    Tensor inputs[kResult];
    for (size_t i = 0; i < kResult; ++i) {
      if (call.has(i)) inputs[i] = storage_of(call, i);
    }
    for (size_t index = 0, count = outer_.count(); index < count; ++index) {
      for (size_t i = 0; i < kResult; ++i) {
        if (call.has(i)) *operands[i] = heads_of(i, inputs[i], index);
      }
      a.result = heads_of(kResult, call.output(), index);
      attend(a, call.workspace());
    }
  }

  const char* kernel() const override { return method_of(attention_); }

 private:
  // Keys and values are read where a resident cache has them.
  static Tensor storage_of(const RunCall& call, size_t index) {
    if (index != kKey && index != kValue) return call.input(index);
    const auto& reserve = call.value(index).reserve();
    const bool is_readable = reserve && reserve->slots.type() == DType::Float32;
    return is_readable ? reserve->slots : call.converted(call.input(index), DType::Float32);
  }

  Heads heads_of(size_t operand, const Tensor& storage, size_t index) const {
    return locate(operand, storage.shape(), index).in(storage);
  }
};

constexpr OpRow kRows[] = {
    {"onnxlet.Attention", {1}, {3, 5}, types(DType::Float32), make<FusedAttention>},
};

}  // namespace

OpRows fused_attention_ops() { return kRows; }

}  // namespace onnxlet
