#include "ops/attention/heads.h"

#include <algorithm>
#include <cmath>

#include "core/error.h"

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

size_t past_length(ReshapeCall& call, size_t index, const HeadLayout& fresh, TypeSet allowed) {
  if (!call.has(index)) return 0;
  call.require_type(index, allowed);
  call.require_rank(index, 4);
  Shape wanted = fresh.dims();
  wanted[2] = call.shape(index)[2];
  call.require_shape(index, wanted);
  return wanted[2];
}

bool joins_cache(const Node& node) {
  const auto is_attention = [](Reader reader) {
    // See `unrepeated` in passes/rules/attention.cpp.
    const Node* next =
        reader.node->is("Expand") ? reader.node->output()->sole_reader() : reader.node;
    return next && next->is("onnxlet.Attention");
  };
  return node.inputs().size() == 2 && node.output() &&
         std::ranges::any_of(node.output()->readers, is_attention);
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

}  // namespace onnxlet
