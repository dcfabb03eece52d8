#include "ops/quantized/integer_conv_description.h"

namespace onnxlet {

IntegerConvDescription::IntegerConvDescription(NodeReader& node, const Signature* signature)
    : IntegerProduct(node, *signature),
      attributes_(node, WindowAttributes::kConvolution),
      groups_(node.integer("group", 1)),
      channels_last_(node.node().op.starts_with("com.") ? node.flag("channels_last")
                                                        : node.has_channels_last()) {
  require(groups_ > 0, "group is {}, but must be positive", groups_);
}

void IntegerConvDescription::reshape(ReshapeCall& call) {
  const DType type = check_types(call);
  const Shape& x = call.shape(inputs_[kX]);
  const Shape& w = call.shape(inputs_[kW]);
  channels_ = channel_count(x, channels_last_);
  call.require_rank(inputs_[kW], x.size());
  require(channels_ == checked_mul(w[1], groups_) && w[0] % groups_ == 0,
          "weights of shape {} in {} groups do not fit an input with {} channels", w, groups_,
          channels_);
  for (uint8_t role = kXZero; role < kRoleCount; ++role) {
    if (!call.has(inputs_[role])) continue;
    const Shape& shape = call.shape(inputs_[role]);
    const bool varies = goes_by_column(Role{role}) && shape == Shape{w[0]};
    require(varies || (shape.count() == 1 && role != kOffset),
            "{} may not have shape {} with {} output channels", name_of(Role{role}), shape, w[0]);
    places_[role].column_step = varies ? 1 : 0;
  }
  window_ = attributes_.on(spatial_dims(x, channels_last_), w.slice(2));
  call.declare(0, type, windowed_shape(window_, x[0], w[0], channels_last_));
}

void IntegerConvDescription::infer(InferCall& call) const {
  const Dims w = call.dims(inputs_[kW]);
  call.declare(0, inferred_type(call),
               attributes_.infer(call.dims(inputs_[kX]), w, call.dim(inputs_[kW], 0),
                                 channels_last_, channels_last_));
}

}  // namespace onnxlet
