// onnxlet.Attention, which passes put in place of MatMul, Softmax, MatMul and what surrounds them:
//
//   y = Softmax(masks(softcap(scale * Q K))) V
//
// Inputs are Q, K, V and up to two masks, and broadcast as in MatMul, Add and Where. K and V may
// have 16 bits. A float mask is added, and a boolean one puts `fill` where it is false.
#pragma once

#include "ops/attention/heads.h"
#include "ops/op.h"

namespace onnxlet {

struct FusedAttentionData : NodeData {
  float scale = 1;
  float softcap = 0;
  float fill = 0;
  bool has_nan_as_zero = false;  // Where(IsNaN(p), 0, p) follows the Softmax
  int64_t group = 1;             // each head of K and V stands for so many in a row
  // The `perm` of a Transpose before Q, K and V, and of one after the result. Empty for none.
  Shape input_orders[3];
  Shape result_order;
};

class FusedAttentionDescription : public Op {
 public:
  explicit FusedAttentionDescription(NodeReader& node);

  void reshape(ReshapeCall& call) override;

 protected:
  enum : uint8_t { kQuery, kKey, kValue, kMask, kResult = kMask + 2 };

  // The offset and the strides of an operand's last four axes, at one index of the outer ones, in a
  // tensor of this shape. A key is a row.
  HeadLayout locate(size_t operand, const Shape& storage, size_t index) const;

  Attention attention_;
  Shape outer_;  // the axes before the kernel's batch and heads
  // Each operand as the formula sees it, and the order that makes that of its tensor.
  Shape dims_[kResult + 1];
  Shape orders_[kResult + 1];

 private:
  // An empty order leaves the shape as it is.
  static Shape permuted(const Shape& shape, const Shape& order);

  Shape plan();

  Shape result_order_;
};

}  // namespace onnxlet
