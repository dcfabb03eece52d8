// The attributes of GatedRMSNorm, for any device.
#pragma once

#include "core/functions.h"
#include "ops/node_reader.h"

namespace onnxlet {

class GatedRmsNormDescription {
 protected:
  explicit GatedRmsNormDescription(NodeReader& node) : epsilon_(node.real("epsilon", 1e-5F)) {
    if (node.choice("activation", "silu|swish|sigmoid") == 2) {
      function_.kind = Activation::Kind::Sigmoid;
    }
  }

  Activation function_{Activation::Kind::Swish, 1};  // of the gate
  float epsilon_;
};

}  // namespace onnxlet
