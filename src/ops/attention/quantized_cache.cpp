#include "ops/attention/quantized_cache.h"

#include <algorithm>
#include <cmath>

namespace onnxlet {

void quantize_rows(const RunCall& call, const QuantizedCache& cache, Tensor& tensor,
                   HeadLayout& layout) {
  const Tensor& scales = call.input(cache.scale_input);
  const size_t step = scales.size() > 1 ? 1 : 0;
  const float top = cache.bits == 4 ? 7 : 127;
  const Heads rows = layout.in(tensor);
  Tensor codes = call.temporary(cache.type(), cache.codes.dims());
  auto* code = codes.buffer().data<uint8_t>();
  for (size_t row = 0; row * cache.codes.depth < codes.size(); ++row) {
    const size_t head = row / layout.length % layout.heads;
    const auto* x = rows.at<float>(row / layout.length / layout.heads, head, row % layout.length);
    const float* scale = scales.data<float>() + head * layout.depth * step;
    for (size_t i = 0; i < layout.depth; ++i) {
      // In this order, NaN becomes the lowest code.
      const float bounded = std::min(top, std::max(-top - 1, x[i] / scale[i * step]));
      const auto whole = static_cast<int>(std::rint(bounded));
      if (cache.bits == 8) {
        *code++ = whole;
      } else if (i % 2 == 0) {
        *code = whole + 8;
      } else {
        *code++ |= (whole + 8) << 4;
      }
    }
  }
  tensor = std::move(codes);
  layout = cache.codes;
}

Tensor dequantize_rows(const RunCall& call, const QuantizedCache& cache, const Heads& codes,
                       size_t length) {
  const Tensor& scales = call.input(cache.scale_input);
  const size_t step = scales.size() > 1 ? 1 : 0;
  const size_t depth = cache.codes.depth * (8 / cache.bits);
  Shape dims = cache.codes.dims();
  dims[2] = static_cast<int64_t>(length);
  dims[3] = static_cast<int64_t>(depth);
  Tensor floats = call.temporary(DType::Float32, dims);
  auto* y = floats.data<float>();
  const auto* all = scales.data<float>();
  for (size_t row = 0; row * depth < floats.size(); ++row) {
    const size_t head = row / length % cache.codes.heads;
    const auto* code = codes.at<int8_t>(row / length / cache.codes.heads, head, row % length);
    const float* scale = all + head * depth * step;
    for (size_t i = 0; i < depth; ++i) {
      const int whole = cache.bits == 8 ? code[i] : (code[i / 2] >> (i % 2 * 4) & 15) - 8;
      *y++ = static_cast<float>(whole) * scale[i * step];
    }
  }
  return floats;
}

}  // namespace onnxlet
