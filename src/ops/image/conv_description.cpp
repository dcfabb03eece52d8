#include "ops/image/conv_description.h"

namespace onnxlet {
namespace {

Activation read_activation(NodeReader& node) {
  const std::span<const float> given = node.reals("activation_params");
  const Activation activation =
      named_activation(node, given.empty() ? 0 : given[0], given.size() < 2 ? 0 : given[1]);
  using enum Activation::Kind;
  const size_t needed = activation.kind == Clip || activation.kind == HardSigmoid ? 2
                        : activation.kind == LeakyRelu                            ? 1
                                                                                  : 0;
  require(given.size() >= needed, "the activation needs {} activation_params", needed);
  return activation;
}

}  // namespace

void ConvDescription::reshape(ReshapeCall& call) {
  const Shape& x = call.shape(0);
  const Shape& weights = call.shape(1);
  inputs_ = channel_count(x, !planar_input_);
  call.require_rank(1, x.size());
  require(weights[0] % groups_ == 0,
          "the weights' first dimension is {}, which group {} does not divide", weights[0],
          groups_);
  const int64_t grouped = checked_mul(weights[1], groups_);
  const int64_t wanted = is_transposed_ ? weights[0] : grouped;
  require(inputs_ == wanted, "the input has {} channels, but the weights and group {} are for {}",
          inputs_, groups_, wanted);
  outputs_ = is_transposed_ ? grouped : weights[0];
  if (call.has(2)) call.require_shape(2, {outputs_});
  window_ = attributes_.on(spatial_dims(x, !planar_input_), weights.slice(2));
  tail_.declare(call, windowed_shape(window_, x[0], outputs_, channels_last_));
}

void ConvDescription::infer(InferCall& call) const {
  int64_t channels = call.dim(1, is_transposed_ ? 1 : 0);
  if (is_transposed_) channels = channels < 0 ? kUnknownDim : checked_mul(channels, groups_);
  const Dims dims =
      attributes_.infer(call.dims(0), call.dims(1), channels, !planar_input_, channels_last_);
  FusedTail::infer(call, dims);
}

ConvDescription::ConvDescription(NodeReader& node, Kind kind)
    : is_transposed_(kind == Kind::Transposed),
      attributes_(node, WindowAttributes::kConvolution |
                            (is_transposed_ ? WindowAttributes::kTransposed : 0)),
      groups_(node.integer("group", 1)),
      channels_last_(node.has_channels_last()),
      planar_input_(node.node().layout != Layout::ChannelsLast),
      tail_{kind == Kind::Microsoft ? read_activation(node) : node.node().activation} {
  require(groups_ > 0, "group is {}, but must be positive", groups_);
}

}  // namespace onnxlet
