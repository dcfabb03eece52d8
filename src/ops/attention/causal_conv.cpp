// CausalConvWithState on the CPU.
#include "kernels/conv/causal_conv.h"

#include <algorithm>

#include "kernels/elementwise/activation.h"
#include "ops/attention/causal_conv_description.h"
#include "ops/op.h"

namespace onnxlet {
namespace {

class CausalConv final : public CausalConvDescription {
 public:
  using CausalConvDescription::CausalConvDescription;

  void run(RunCall& call) override {
    const auto floats = [&](Input i) {
      return call.has(i) ? call.input(i).data<float>() : nullptr;
    };
    const float* x = floats(kX);
    const float* weights = floats(kWeights);
    const float* bias = floats(kBias);
    const float* past = floats(kState);
    float* y = call.output().data<float>();
    float* present = call.output_count() > 1 ? call.output(1).data<float>() : nullptr;
    const size_t channels = call.input(kX).dim(1);
    const size_t length = call.input(kX).dim(2);
    const size_t history = call.input(kWeights).dim(2) - 1;
    const Buffer scratch = call.workspace().borrow((uint64_t{history} + length) * sizeof(float));
    float* joined = scratch.data<float>();
    for (size_t row = 0, rows = call.shape(kX).count(0, 2); row < rows; ++row) {
      const size_t channel = row % channels;
      for (size_t i = 0; i < history; ++i) joined[i] = past ? *past++ : 0;
      std::copy_n(x + row * length, length, joined + history);
      filter_row(joined, weights + channel * (history + 1), history + 1, bias ? bias[channel] : 0,
                 y + row * length, length);
      for (size_t i = 0; present && i < history; ++i) *present++ = joined[length + i];
    }
    if (has_swish_) activate({Activation::Kind::Swish, 1}, y, y, call.output().size());
  }
};

constexpr TypeSet kTypes = kHalves | types(DType::Float32);

constexpr OpRow kRows[] = {
    {"CausalConvWithState", {27}, {2, 4, 2}, kTypes, make<CausalConv, true>, kHalfAsFloat},
    {"com.microsoft.CausalConvWithState",
     {1},
     {2, 4, 2},
     kTypes,
     make<CausalConv, false>,
     kHalfAsFloat},
};

}  // namespace

OpRows causal_conv_ops() { return kRows; }

}  // namespace onnxlet
