// The attributes of the operators in fill.cpp, for any device.
#pragma once

#include "ops/node_reader.h"

namespace onnxlet {

// Of ConstantOfShape.
inline Tensor read_filling(NodeReader& node) {
  const Tensor* value = node.tensor("value");
  return value ? *value : Tensor::scalar(0.0F);
}

// Of EyeLike.
inline int64_t read_diagonal(NodeReader& node) { return node.integer("k", 0); }

// Of Trilu.
inline bool keeps_upper(NodeReader& node) { return node.flag("upper", true); }

class OneHotDescription {
 protected:
  explicit OneHotDescription(NodeReader& node)
      : axis_(node.integer("axis", -1)), counts_from_end_(node.opset() >= 11) {}

  // Whether a negative index counts from the depth.
  bool wraps(DType indices) const { return counts_from_end_ && !is_in(indices, kUnsigned); }

  int64_t axis_;

 private:
  bool counts_from_end_;
};

}  // namespace onnxlet
