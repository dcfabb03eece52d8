// How the rules for quantized graphs see QuantizeLinear and DequantizeLinear.
#pragma once

#include "kernels/int8/quantize.h"
#include "passes/match.h"

namespace onnxlet {

// One of the two, between float32 and int8 or uint8, with a scale for the tensor or along an axis.
struct Quantizer {
  static constexpr int kWholeTensor = -1;

  explicit operator bool() const { return node != nullptr; }
  bool is_uniform() const { return node && axis == kWholeTensor; }
  Edge* scale() const { return node->input(1); }
  Edge* zero() const { return node->input(2); }
  // If it is uniform and known, and its scale is positive and neither tiny nor huge.
  std::optional<ByteGrid> grid() const;

  Node* node = nullptr;
  Edge* bytes = nullptr;
  Edge* reals = nullptr;
  int axis = kWholeTensor;
};

Quantizer as_quantize(Node* node);
Quantizer dequantize_behind(const Edge* edge);

}  // namespace onnxlet
