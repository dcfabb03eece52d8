// What MatMulInteger, QLinearMatMul and onnxlet.QuantizedMatMul mean, whichever device runs them.
#pragma once

#include "ops/quantized/integer_product.h"

namespace onnxlet {

class IntegerMatMulDescription : public IntegerProduct {
 public:
  void reshape(ReshapeCall& call) override;

  void infer(InferCall& call) const override;

 protected:
  IntegerMatMulDescription(NodeReader& node, const Signature* signature)
      : IntegerProduct(node, *signature) {}

  // `reshape` leaves a product for each place on the first `looped_axes_` axes of `product_`. The
  // rows of one differ only in A.
  size_t rows() const { return product_.count(looped_axes_, product_.size() - 1); }

  size_t depth_ = 0;
  size_t columns_ = 0;
  Shape product_;  // with an axis for rows and one for columns
  size_t looped_axes_ = 0;
  Shape strides_[kRoleCount];

 private:
  // Along the axes of the product. For A they count rows, and for B matrices.
  Shape strides_of(const ReshapeCall& call, Role role, const Shape& operand) const;
};

}  // namespace onnxlet
