// Between floats and a quantized cache's codes, on the CPU.
#pragma once

#include "ops/attention/quantized_cache_description.h"

namespace onnxlet {

// Replaces floats and their layout with the codes.
void quantize_rows(const RunCall& call, const QuantizedCache& cache, Tensor& tensor,
                   HeadLayout& layout);

// The first `length` rows of each head, as floats [batch, heads, length, depth].
Tensor dequantize_rows(const RunCall& call, const QuantizedCache& cache, const Heads& codes,
                       size_t length);

}  // namespace onnxlet
