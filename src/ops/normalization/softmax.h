// The axes that Softmax, LogSoftmax and Hardmax work along.
#pragma once

#include "ops/node_reader.h"

namespace onnxlet {

struct SoftmaxAxes {
  explicit SoftmaxAxes(NodeReader& node)
      : flattens(node.opset() < 13), axis(node.integer("axis", flattens ? 1 : -1)) {}

  void resolve(size_t rank) {
    first = resolve_axis(axis, rank);
    last = flattens ? rank : first + 1;
  }

  bool flattens;  // before opset 13, all axes from `axis` on count as one
  int64_t axis;
  size_t first = 0;
  size_t last = 0;
};

}  // namespace onnxlet
