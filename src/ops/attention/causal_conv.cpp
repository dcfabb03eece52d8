// CausalConvWithState, of the standard and, in that same form, of com.microsoft.
#include "kernels/conv/causal_conv.h"

#include <algorithm>

#include "kernels/elementwise/activation.h"
#include "ops/op.h"
#include "ops/refusals.h"

namespace onnxlet {
namespace {

class CausalConv final : public Op {
 public:
  CausalConv(NodeReader& node, bool is_standard) {
    if (node.choice("activation", "none|silu|swish") > 0)
      activation_ = {Activation::Kind::Swish, 1};
    if (is_standard) return;
    for (const char* name : {"ndim", "dilation"}) refuse_option(node, name, 1);
    for (const char* name : {"channels_last", "state_window", "state_length",
                             "state_update_capacity", "input_channels", "input_channel_offset"}) {
      refuse_option(node, name);
    }
    // -1 follows channels_last, which is 0.
    if (node.integer("state_channels_last", 0) != -1) refuse_option(node, "state_channels_last");
  }

  void reshape(ReshapeCall& call) override {
    call.require_same_type(kX, kWeights);
    call.require_rank(kX, 3);
    call.require_rank(kWeights, 3);
    const Shape& x = call.shape(kX);
    const int64_t taps = call.shape(kWeights)[2];
    require(taps > 0, "the kernel may not be empty");
    call.require_shape(kWeights, {x[1], 1, taps});
    if (call.has(kBias)) call.require_shape(kBias, {x[1]});
    const Shape state{x[0], x[1], taps - 1};
    if (call.has(kState)) call.require_shape(kState, state);
    call.declare(0, DType::Float32, x);
    call.declare(1, DType::Float32, state);
  }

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
    activate(activation_, y, y, call.output().size());
  }

 private:
  enum Input : uint8_t { kX, kWeights, kBias, kState };

  Activation activation_;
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
