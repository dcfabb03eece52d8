// onnxlet.Attention on the CPU.
#include <utility>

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
    for (size_t index = 0, count = outer_.count(); index < count; ++index) {
      for (size_t i = 0; i < kResult; ++i) {
        if (call.has(i)) *operands[i] = locate(i, storage_of(call, i), index);
      }
      a.result = locate(kResult, call.output(), index);
      std::swap(a.key.row, a.key.column);
      attend(a, call.workspace());
    }
  }

  const char* kernel() const override { return method_of(attention_); }

 private:
  // Keys and values are read where a resident cache has them.
  static const Tensor& storage_of(const RunCall& call, size_t index) {
    const auto& reserve = call.value(index).reserve();
    const bool is_readable =
        reserve && reserve->slots.type() == call.type(index) && (index == kKey || index == kValue);
    return is_readable ? reserve->slots : call.input(index);
  }

  // An operand's last four axes, at one index of the outer ones.
  Heads locate(size_t operand, const Tensor& storage, size_t index) const {
    Shape strides = permuted(storage.shape().strides(), orders_[operand]);
    for (size_t axis = 0; axis < strides.size(); ++axis) {
      if (dims_[operand][axis] == 1) strides[axis] = 0;
    }
    while (strides.size() < outer_.size() + 4) strides.insert(0, 0);
    size_t offset = 0;
    for (size_t axis = outer_.size(); axis-- > 0; index /= outer_[axis]) {
      offset += index % outer_[axis] * strides[axis];
    }
    const auto inner = [&](size_t axis) {
      return static_cast<size_t>(strides[outer_.size() + axis]);
    };
    return {storage.raw() + offset * size_of(storage.type()), inner(0), inner(1), inner(2),
            inner(3)};
  }
};

constexpr OpRow kRows[] = {
    {"onnxlet.Attention", {1}, {3, 5}, types(DType::Float32), make<FusedAttention>},
};

}  // namespace

OpRows fused_attention_ops() { return kRows; }

}  // namespace onnxlet
