// LinearAttention and CausalConvWithState, which carry a state from one run to the next.
#include "gpu/kernel.h"
#include "gpu/ops/attend.h"
#include "ops/attention/causal_conv_description.h"
#include "ops/attention/linear_attention_description.h"

namespace onnxlet::gpu {
namespace {

DeviceTensor new_state(EncodeCall& call, const Shape& shape) {
  const bool is_wanted = call.output_count() > 1 && shape.count() > 0;
  return is_wanted ? call.output(1) : call.temporary(call.type(0), shape);
}

class LinearAttention final : public Described<LinearAttentionDescription> {
 public:
  using Described::Described;

  void encode(EncodeCall& call) override {
    const Attention& a = attention_;
    require_elements(a);
    if (a.depth > kMostDepth) decline("its state is too large for a workgroup");
    const DeviceTensor result = call.output();
    Dispatch dispatch(call, "linear_attention");
    const auto read = [&](Input input, const std::string& name, const Heads& strides) {
      if (call.has(input))
        set_steps(dispatch.read(name, call.input(input)), name + "_steps", strides);
    };
    read(kQuery, "query", query_.strides);
    read(kKey, "key", key_.strides);
    read(kValue, "value", value_.strides);
    read(kDecay, "decay", decay_);
    read(kRate, "rate", rate_);
    if (call.has(kState)) dispatch.read("past", call.input(kState));
    set_steps(dispatch, "result_steps", HeadLayout(result.shape, query_.dims()[1]).strides);
    dispatch.write("result", result)
        .write("present", new_state(call, state_))
        .set("heads", value_.heads)
        .set("group", a.group)
        .set("shared_queries", shared_.query)
        .set("shared_keys", shared_.key)
        .set("tokens", a.queries)
        .set("depth", a.depth)
        .set("width", a.value_depth)
        .set("scale", static_cast<float>(a.scale))
        .define("ROWS", static_cast<int64_t>(divide_up(a.depth, kSlices)))
        .groups(a.batches * value_.heads * divide_up(a.value_depth, kColumns), kThreads);
  }

 private:
  // Of shaders/linear_attention.wgsl, whose threads hold the state in their own variables.
  static constexpr size_t kSlices = 8;
  static constexpr size_t kColumns = 32;
  static constexpr size_t kThreads = 64;
  static constexpr size_t kMostDepth = 512;
};

class CausalConv final : public Described<CausalConvDescription> {
 public:
  using Described::Described;

  void encode(EncodeCall& call) override {
    const DeviceTensor x = call.input(kX);
    if (x.size() == 0) decline("its input is empty");
    const DeviceTensor present = new_state(call, state_);
    Dispatch dispatch(call, "causal_conv");
    if (call.has(kBias)) dispatch.read("bias", call.input(kBias));
    if (call.has(kState) && present.size() > 0) dispatch.read("past", call.input(kState));
    dispatch.read("x", x)
        .read("weights", call.input(kWeights))
        .write("y", call.output())
        .write("present", present)
        .set("channels", x.dim(1))
        .set("tokens", x.dim(2))
        .set("history", state_[2])
        .set("has_swish", has_swish_)
        .each(x.size() + present.size());
  }
};

constexpr KernelRow kRows[] = {
    {"CausalConvWithState", kReals, make_kernel<CausalConv, true>},
    {"LinearAttention", kReals, make_kernel<LinearAttention, true>, 0, Weight::Heavy},
    {"com.microsoft.CausalConvWithState", kReals, make_kernel<CausalConv, false>},
    {"com.microsoft.LinearAttention", kReals, make_kernel<LinearAttention, false>, 0,
     Weight::Heavy},
};

}  // namespace

KernelRows linear_attention_kernels() { return kRows; }

}  // namespace onnxlet::gpu
