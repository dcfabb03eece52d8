// What LayerNormalization and RMSNormalization, which work on the last axes, mean on any device.
#pragma once

#include "core/axes.h"
#include "ops/op.h"

namespace onnxlet {

// The outputs are Y, the mean if it is taken out, and the inverse of the standard deviation.
class LayerNormalizationDescription : public Op {
 public:
  void reshape(ReshapeCall& call) override;

  void infer(InferCall& call) const override;

 protected:
  LayerNormalizationDescription(NodeReader& node, bool is_centered);

  bool is_centered_;
  int64_t axis_;
  float epsilon_;
  DType stash_type_;
  AxisSet axes_ = 0;
  size_t length_ = 0;
  bool has_row_operands_ = false;  // scale and bias have one element for each of a row's
};

}  // namespace onnxlet
