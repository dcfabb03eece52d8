#include "ops/attention/quantized_cache.h"

#include <algorithm>
#include <cmath>

#include "core/error.h"

namespace onnxlet {

QuantizedCache::QuantizedCache(NodeReader& node, const char* attribute, size_t scale_input)
    : scale_input_(scale_input) {
  const int64_t bits = node.integer("kv_cache_bit_width", 0);
  if (node.choice(attribute, "NONE|PER_TENSOR|PER_CHANNEL") == 0) return;
  require(bits == 4 || bits == 8, "kv_cache_bit_width may not be {}", bits);
  require(node.has_input(scale_input), "{} needs a scale", attribute);
  bits_ = bits;
}

HeadLayout QuantizedCache::reshape(ReshapeCall& call, const HeadLayout& rows) {
  call.require_type(scale_input_, types(DType::Float32));
  const size_t scales = call.shape(scale_input_).count();
  Shape dims = rows.dims();
  require((scales == 1 || scales == dims[1] * dims[3]) && dims[3] % (8 / bits_) == 0,
          "{} heads of size {} cannot be quantized to {} bits with {} scales", dims[1], dims[3],
          bits_, scales);
  dims[3] /= 8 / bits_;
  return codes_ = HeadLayout(dims, 0);
}

void QuantizedCache::quantize(const RunCall& call, Tensor& tensor, HeadLayout& layout) const {
  const Tensor& scales = call.input(scale_input_);
  const size_t step = scales.size() > 1 ? 1 : 0;
  const float top = bits_ == 4 ? 7 : 127;
  const Heads rows = layout.in(tensor);
  Tensor codes = call.temporary(type(), codes_.dims());
  auto* code = codes.buffer().data<uint8_t>();
  for (size_t row = 0; row * codes_.depth < codes.size(); ++row) {
    const size_t head = row / layout.length % layout.heads;
    const auto* x = rows.at<float>(row / layout.length / layout.heads, head, row % layout.length);
    const float* scale = scales.data<float>() + head * layout.depth * step;
    for (size_t i = 0; i < layout.depth; ++i) {
      // In this order, NaN becomes the lowest code.
      const float bounded = std::min(top, std::max(-top - 1, x[i] / scale[i * step]));
      const auto whole = static_cast<int>(std::rint(bounded));
      if (bits_ == 8) {
        *code++ = whole;
      } else if (i % 2 == 0) {
        *code = whole + 8;
      } else {
        *code++ |= (whole + 8) << 4;
      }
    }
  }
  tensor = std::move(codes);
  layout = codes_;
}

Tensor QuantizedCache::dequantize(const RunCall& call, const Heads& codes, size_t length) const {
  const Tensor& scales = call.input(scale_input_);
  const size_t step = scales.size() > 1 ? 1 : 0;
  const size_t depth = codes_.depth * (8 / bits_);
  Shape dims = codes_.dims();
  dims[2] = static_cast<int64_t>(length);
  dims[3] = static_cast<int64_t>(depth);
  Tensor floats = call.temporary(DType::Float32, dims);
  auto* y = floats.data<float>();
  const auto* all = scales.data<float>();
  for (size_t row = 0; row * depth < floats.size(); ++row) {
    const size_t head = row / length % codes_.heads;
    const auto* code = codes.at<int8_t>(row / length / codes_.heads, head, row % length);
    const float* scale = all + head * depth * step;
    for (size_t i = 0; i < depth; ++i) {
      const int whole = bits_ == 8 ? code[i] : (code[i / 2] >> (i % 2 * 4) & 15) - 8;
      *y++ = static_cast<float>(whole) * scale[i * step];
    }
  }
  return floats;
}

}  // namespace onnxlet
