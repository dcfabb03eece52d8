// What ConvInteger, QLinearConv and onnxlet.QuantizedConv mean, whichever device runs them. They
// all take either Layout.
#pragma once

#include "ops/image/window.h"
#include "ops/quantized/integer_product.h"

namespace onnxlet {

class IntegerConvDescription : public IntegerProduct {
 public:
  void reshape(ReshapeCall& call) override;

  void infer(InferCall& call) const override;

 protected:
  IntegerConvDescription(NodeReader& node, const Signature* signature);

  WindowAttributes attributes_;
  int64_t groups_;
  bool channels_last_;

  // `reshape` sets these.
  int64_t channels_ = 0;  // of the input, in all groups
  Window window_;
  Places places_;
};

}  // namespace onnxlet
