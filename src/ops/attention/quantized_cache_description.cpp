#include "ops/attention/quantized_cache_description.h"

#include "core/error.h"

namespace onnxlet {

QuantizedCache::QuantizedCache(NodeReader& node, const char* attribute, size_t scale_input)
    : scale_input(scale_input) {
  const int64_t width = node.integer("kv_cache_bit_width", 0);
  if (node.choice(attribute, "NONE|PER_TENSOR|PER_CHANNEL") == 0) return;
  require(width == 4 || width == 8, "kv_cache_bit_width may not be {}", width);
  require(node.has_input(scale_input), "{} needs a scale", attribute);
  bits = width;
}

HeadLayout QuantizedCache::reshape(ReshapeCall& call, const HeadLayout& rows) {
  call.require_type(scale_input, types(DType::Float32));
  const size_t scales = call.shape(scale_input).count();
  Shape dims = rows.dims();
  require((scales == 1 || scales == dims[1] * dims[3]) && dims[3] % (8 / bits) == 0,
          "{} heads of size {} cannot be quantized to {} bits with {} scales", dims[1], dims[3],
          bits, scales);
  dims[3] /= 8 / bits;
  return codes = HeadLayout(dims, 0);
}

}  // namespace onnxlet
