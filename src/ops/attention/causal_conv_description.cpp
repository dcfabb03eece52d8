#include "ops/attention/causal_conv_description.h"

#include "ops/refusals.h"

namespace onnxlet {

CausalConvDescription::CausalConvDescription(NodeReader& node, bool is_standard)
    : has_swish_(node.choice("activation", "none|silu|swish") > 0) {
  if (is_standard) return;
  for (const char* name : {"ndim", "dilation"}) refuse_option(node, name, 1);
  for (const char* name : {"channels_last", "state_window", "state_length", "state_update_capacity",
                           "input_channels", "input_channel_offset"}) {
    refuse_option(node, name);
  }
  // -1 follows channels_last, which is 0.
  if (node.integer("state_channels_last", 0) != -1) refuse_option(node, "state_channels_last");
}

void CausalConvDescription::reshape(ReshapeCall& call) {
  call.require_same_type(kX, kWeights);
  call.require_rank(kX, 3);
  call.require_rank(kWeights, 3);
  const Shape& x = call.shape(kX);
  const int64_t taps = call.shape(kWeights)[2];
  require(taps > 0, "the kernel may not be empty");
  call.require_shape(kWeights, {x[1], 1, taps});
  if (call.has(kBias)) call.require_shape(kBias, {x[1]});
  state_ = {x[0], x[1], taps - 1};
  if (call.has(kState)) call.require_shape(kState, state_);
  call.declare(0, call.type(kX), x);
  call.declare(1, call.type(kX), state_);
}

}  // namespace onnxlet
