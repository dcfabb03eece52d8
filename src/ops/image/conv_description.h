// What Conv, ConvTranspose and onnxruntime's FusedConv mean, whichever device runs them.
//
// Passes make onnxlet.Conv and onnxlet.ConvTranspose of the first two, in a Layout with the
// channels last. On float32 those compute y = activation(convolution + residual), with the residual
// as input 3.
#pragma once

#include "ops/image/window.h"
#include "ops/linear/fused_tail.h"

namespace onnxlet {

class ConvDescription : public Op {
 public:
  enum class Kind : uint8_t { Plain, Transposed, Microsoft };

  void reshape(ReshapeCall& call) override;

  void infer(InferCall& call) const override;

 protected:
  ConvDescription(NodeReader& node, Kind kind);

  bool is_transposed_;
  WindowAttributes attributes_;
  int64_t groups_;
  bool channels_last_;  // in the output
  bool planar_input_;   // its channels come first
  FusedTail tail_;

  // `reshape` sets these.
  int64_t inputs_ = 0;  // channels of all groups, as are the outputs
  int64_t outputs_ = 0;
  Window window_;
};

}  // namespace onnxlet
