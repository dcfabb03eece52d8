#include "ops/normalization/normalization_description.h"

#include <algorithm>

namespace onnxlet {

void BatchNormalizationDescription::reshape(ReshapeCall& call) {
  const Shape& x = call.shape(0);
  if (x.empty()) call.require_rank(0, 1);
  // Before opset 7 the operands are by channel whatever `spatial` says, and exporters kept to
  // that.
  const bool is_by_channel = is_spatial_ || call.shape(1).size() == 1;
  const Shape wanted = x.size() == 1 ? Shape{1} : x.slice(1, is_by_channel ? 2 : kMaxRank);
  for (size_t i = 1; i < 5; ++i) {
    call.require_type(i, kFloats);
    call.require_shape(i, wanted);
  }
  axes_ = axis_range(0, x.size()) & ~axis_range(1, 1 + wanted.size());
  call.declare(0, call.type(0), x);
  for (size_t i = 1; i < call.output_count() && is_training_; ++i)
    call.declare(i, call.type(3), wanted);
}

BatchNormalizationDescription::BatchNormalizationDescription(NodeReader& node)
    : epsilon_(node.real("epsilon", 1e-5F)),
      momentum_(node.real("momentum", 0.9F)),
      is_spatial_(node.opset() >= 9 || node.flag("spatial", true)) {
  // Before opset 14 it is the outputs that ask for training.
  for (size_t i = 1; i < node.output_count(); ++i) is_training_ |= node.has_output(i);
  if (node.opset() >= 14 || node.opset() < 7) {
    const bool may_train = node.opset() < 7 ? !node.flag("is_test") : node.flag("training_mode");
    require(may_train || !is_training_, "outside training there is only one output");
    is_training_ |= node.opset() >= 14 && may_train;
  }
}

void GroupNormalizationDescription::reshape(ReshapeCall& call) {
  const Shape& x = call.shape(0);
  if (x.size() < 2) call.require_rank(0, 2);
  const int64_t channels = is_channels_last_ ? x.back() : x[1];
  const int64_t groups = groups_ > 0 ? groups_ : std::max<int64_t>(channels, 1);
  require(channels % groups == 0, "{} channels do not make {} groups", channels, groups);
  call.require_same_type(0, 1);
  call.require_shape(1, {scales_by_group_ ? groups : channels});
  call.require_shape(2, call.shape(1));
  const auto places =
      static_cast<int64_t>(is_channels_last_ ? x.count(1, x.size() - 1) : x.count(2));
  grouped_ = {x[0], groups, channels / groups};
  grouped_.insert(is_channels_last_ ? 1 : 3, places);
  operand_ = {groups, scales_by_group_ ? 1 : channels / groups};
  if (!is_channels_last_) operand_.push_back(1);
  call.declare(0, call.type(0), x);
}

GroupNormalizationDescription::GroupNormalizationDescription(NodeReader& node, bool has_groups)
    : epsilon_(node.real("epsilon", 1e-5F)),
      is_channels_last_(node.has_channels_last()),
      scales_by_group_(has_groups && node.opset() < 21) {
  if (!has_groups) return;
  groups_ = node.integer("num_groups");
  require(groups_ > 0, "num_groups is {}, but must be positive", groups_);
  is_wide_ = !scales_by_group_ && node.type("stash_type", DType::Float32) == DType::Float64;
}

void MeanVarianceNormalizationDescription::reshape(ReshapeCall& call) {
  const size_t rank = call.shape(0).size();
  axes_ = listed_.empty() ? axis_range(0, rank) : axis_set(listed_, rank);
  call.declare(0, call.type(0), call.shape(0));
}

MeanVarianceNormalizationDescription::MeanVarianceNormalizationDescription(NodeReader& node)
    : listed_(node.has("axes") ? Shape(node.integers("axes")) : Shape{0, 2, 3}) {}

void LpNormalizationDescription::reshape(ReshapeCall& call) {
  axes_ = axis_set({&axis_, 1}, call.shape(0).size());
  call.declare(0, call.type(0), call.shape(0));
}

LpNormalizationDescription::LpNormalizationDescription(NodeReader& node)
    : axis_(node.integer("axis", -1)), p_(node.integer("p", 2)) {
  require(p_ == 1 || p_ == 2, "p is {}, but must be 1 or 2", p_);
}

void LocalResponseNormalizationDescription::reshape(ReshapeCall& call) {
  if (call.shape(0).size() < 2) call.require_rank(0, 2);
  call.declare(0, call.type(0), call.shape(0));
}

LocalResponseNormalizationDescription::LocalResponseNormalizationDescription(NodeReader& node)
    : size_(node.integer("size")),
      alpha_(node.real("alpha", 1e-4F)),
      beta_(node.real("beta", 0.75F)),
      bias_(node.real("bias", 1)),
      is_channels_last_(node.has_channels_last()) {
  require(size_ > 0, "size is {}, but must be positive", size_);
}

}  // namespace onnxlet
