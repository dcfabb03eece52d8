// Keys or values that a cache holds as integers: int8, or 4-bit codes in pairs, with 8 added and
// the first in the low half of a uint8. There is one scale, or one for each element of each head.
#pragma once

#include "ops/attention/heads.h"

namespace onnxlet {

class QuantizedCache {
 public:
  // `attribute` is k_quant_type or v_quant_type.
  QuantizedCache(NodeReader& node, const char* attribute, size_t scale_input);

  // Whether the cache is quantized. The rest is only for one that is.
  explicit operator bool() const { return bits_ > 0; }
  DType type() const { return bits_ == 4 ? DType::Uint8 : DType::Int8; }

  // Checks the scales, and gives the dense layout of the rows' codes.
  HeadLayout reshape(ReshapeCall& call, const HeadLayout& rows);

  // Replaces floats and their layout with the codes.
  void quantize(const RunCall& call, Tensor& tensor, HeadLayout& layout) const;
  // The first `length` rows of each head, as floats [batch, heads, length, depth].
  Tensor dequantize(const RunCall& call, const Heads& codes, size_t length) const;

 private:
  size_t scale_input_;
  size_t bits_ = 0;
  HeadLayout codes_;
};

}  // namespace onnxlet
