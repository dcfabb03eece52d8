// Keys or values that a cache holds as integers: int8, or 4-bit codes in pairs, with 8 added and
// the first in the low half of a uint8. There is one scale, or one for each element of each head.
#pragma once

#include "ops/attention/heads.h"
#include "ops/node_reader.h"

namespace onnxlet {

struct QuantizedCache {
  // `attribute` is k_quant_type or v_quant_type.
  QuantizedCache(NodeReader& node, const char* attribute, size_t scale_input);

  // Whether the cache is quantized. The rest is only for one that is.
  explicit operator bool() const { return bits > 0; }
  DType type() const { return bits == 4 ? DType::Uint8 : DType::Int8; }

  // Checks the scales, and gives the dense layout of the rows' codes.
  HeadLayout reshape(ReshapeCall& call, const HeadLayout& rows);

  size_t scale_input;
  size_t bits = 0;
  HeadLayout codes;
};

}  // namespace onnxlet
