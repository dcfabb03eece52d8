// CausalConvWithState, of the standard and, in that same form, of com.microsoft.
#pragma once

#include "ops/op.h"

namespace onnxlet {

class CausalConvDescription : public Op {
 public:
  CausalConvDescription(NodeReader& node, bool is_standard);

  void reshape(ReshapeCall& call) override;

 protected:
  enum Input : uint8_t { kX, kWeights, kBias, kState };

  bool has_swish_;
  Shape state_;
};

}  // namespace onnxlet
