// What the normalizations that work by channel or along given axes mean, whichever device runs
// them.
#pragma once

#include "core/axes.h"
#include "ops/op.h"

namespace onnxlet {

class BatchNormalizationDescription : public Op {
 public:
  void reshape(ReshapeCall& call) override;

 protected:
  explicit BatchNormalizationDescription(NodeReader& node);

  float epsilon_;
  float momentum_;
  bool is_spatial_;
  bool is_training_ = false;
  AxisSet axes_ = 0;
};

// InstanceNormalization is the case of one channel in each group.
class GroupNormalizationDescription : public Op {
 public:
  void reshape(ReshapeCall& call) override;

 protected:
  GroupNormalizationDescription(NodeReader& node, bool has_groups);

  float epsilon_;
  bool is_channels_last_;
  bool scales_by_group_;
  bool is_wide_ = false;  // computes in float64
  int64_t groups_ = 0;
  Shape grouped_;  // [N, groups, channels of a group, places], or with the places second
  Shape operand_;  // of scale and bias, to broadcast with that
};

class MeanVarianceNormalizationDescription : public Op {
 public:
  void reshape(ReshapeCall& call) override;

 protected:
  static constexpr float kMargin = 1e-9F;  // is added to the deviation

  explicit MeanVarianceNormalizationDescription(NodeReader& node);

  Shape listed_;
  AxisSet axes_ = 0;
};

class LpNormalizationDescription : public Op {
 public:
  void reshape(ReshapeCall& call) override;

 protected:
  explicit LpNormalizationDescription(NodeReader& node);

  int64_t axis_;
  int64_t p_;
  AxisSet axes_ = 0;
};

class LocalResponseNormalizationDescription : public Op {
 public:
  void reshape(ReshapeCall& call) override;

 protected:
  explicit LocalResponseNormalizationDescription(NodeReader& node);

  int64_t size_;
  float alpha_;
  float beta_;
  float bias_;
  bool is_channels_last_;
};

}  // namespace onnxlet
