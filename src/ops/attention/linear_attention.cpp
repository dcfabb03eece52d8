// LinearAttention on the CPU.
#include "kernels/attention/linear_attention.h"

#include <cstring>

#include "kernels/elementwise/convert.h"
#include "ops/attention/delivery.h"
#include "ops/attention/linear_attention_description.h"
#include "ops/op.h"

namespace onnxlet {
namespace {

constexpr TypeSet kTypes = kHalves | types(DType::Float32);

class LinearAttention final : public LinearAttentionDescription {
 public:
  using LinearAttentionDescription::LinearAttentionDescription;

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
    attend_linearly(attention_, shared_.query, shared_.key, decay_, rate_, state.data<float>(),
                    call.workspace());
    deliver(call, 0, result);
    if (gives_state) deliver(call, 1, state);
  }
};

constexpr OpRow kRows[] = {
    {"LinearAttention", {27}, {3, 6, 2}, kTypes, make<LinearAttention, true>},
    {"com.microsoft.LinearAttention", {1}, {3, 6, 2}, kTypes, make<LinearAttention, false>},
};

}  // namespace

OpRows linear_attention_ops() { return kRows; }

}  // namespace onnxlet
