#include "ops/attention/heads.h"

#include <cmath>

#include "core/error.h"
#include "kernels/elementwise/convert.h"

namespace onnxlet {

HeadLayout::HeadLayout(const Shape& shape, int64_t heads_if_packed) {
  const bool is_packed = shape.size() == 3;
  require(is_packed || shape.size() == 4, "shape {} must have rank 3 or 4", shape);
  require(!is_packed || (heads_if_packed > 0 && shape[2] % heads_if_packed == 0),
          "shape {} cannot be split into {} heads", shape, heads_if_packed);
  batches = shape[0];
  heads = is_packed ? heads_if_packed : shape[1];
  length = shape[is_packed ? 1 : 2];
  depth = is_packed ? shape[2] / heads_if_packed : shape[3];
  strides.batch = heads * length * depth;
  strides.head = is_packed ? depth : length * depth;
  strides.row = is_packed ? heads * depth : depth;
}

HeadLayout HeadLayout::part(size_t first, size_t count) const {
  HeadLayout part = *this;
  part.offset += first * strides.head;
  part.heads = count;
  return part;
}

Heads HeadLayout::in(const Tensor& tensor) const {
  Heads found = strides;
  found.data = tensor.raw() + offset * size_of(tensor.type());
  return found;
}

Shape HeadLayout::dims() const {
  Shape dims;
  for (const size_t dim : {batches, heads, length, depth})
    dims.push_back(static_cast<int64_t>(dim));
  return dims;
}

int64_t read_head_count(NodeReader& node, const char* name, bool is_optional) {
  const int64_t count = is_optional ? node.integer(name, 0) : node.integer(name);
  require(count >= (is_optional ? 0 : 1) && count <= kMaxElements / 4, "{} may not be {}", name,
          count);
  return count;
}

std::optional<float> read_scale(NodeReader& node) {
  return node.has("scale") ? std::optional(node.real("scale")) : std::nullopt;
}

std::optional<float> read_nonzero_scale(NodeReader& node) {
  return node.real("scale", 0) != 0 ? read_scale(node) : std::nullopt;
}

void set_sizes(Attention& attention, const HeadLayout& query, const HeadLayout& key,
               const HeadLayout& value, std::optional<float> scale) {
  require(key.batches == query.batches && key.depth == query.depth && key.heads > 0 &&
              query.heads > 0 && query.heads % key.heads == 0 && value.batches == key.batches &&
              value.heads == key.heads && value.length == key.length,
          "as [batch,heads,length,size], queries {}, keys {} and values {} do not match",
          query.dims(), key.dims(), value.dims());
  attention.batches = query.batches;
  attention.heads = query.heads;
  attention.group = query.heads / key.heads;
  attention.queries = query.length;
  attention.keys = key.length;
  attention.depth = query.depth;
  attention.value_depth = value.depth;
  attention.scale = scale ? *scale : 1 / std::sqrt(std::max<double>(query.depth, 1));
}

Shape packed_result_shape(const Attention& attention) {
  return {static_cast<int64_t>(attention.batches), static_cast<int64_t>(attention.queries),
          static_cast<int64_t>(attention.heads) * static_cast<int64_t>(attention.value_depth)};
}

Heads mask_strides(const Attention& attention, const Shape& mask) {
  Shape scores;
  for (const size_t dim : {attention.batches, attention.heads, attention.queries}) {
    scores.push_back(static_cast<int64_t>(dim));
  }
  scores.push_back(mask.empty() ? 1 : mask.back());
  const Shape strides = broadcast_strides(mask, scores);
  return {nullptr, static_cast<size_t>(strides[0]), static_cast<size_t>(strides[1]),
          static_cast<size_t>(strides[2]), scores.back() == 1 ? 0U : 1U};
}

Tensor result_for(RunCall& call, size_t index, DType type) {
  const Tensor& output = call.output(index);
  return output.type() == type ? output : call.temporary(type, output.shape());
}

void deliver(RunCall& call, size_t index, const Tensor& result) {
  Tensor& output = call.output(index);
  if (output.type() == result.type()) return;
  convert(result.type(), result.raw(), output.type(), output.raw(), output.size());
}

void refuse_input(NodeReader& node, size_t index, const char* name) {
  if (node.has_input(index)) fail(Code::Unsupported, "the input {} is not supported", name);
}

void refuse_option(NodeReader& node, const char* name, int64_t usual) {
  const int64_t value = node.integer(name, usual);
  if (value != usual) fail(Code::Unsupported, "{}={} is not supported", name, value);
}

}  // namespace onnxlet
