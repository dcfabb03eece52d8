// The geometry of attention: tensors seen as [batch, heads, length, depth].
#pragma once

#include <optional>

#include "core/attention.h"
#include "graph/node.h"
#include "ops/call.h"

namespace onnxlet {

// Where a tensor's heads lie in it.
struct HeadLayout {
  HeadLayout() = default;
  // Of a tensor [batch, heads, length, depth], or [batch, length, heads * depth] with this many
  // heads. Throws for any other.
  HeadLayout(const Shape& shape, int64_t heads_if_packed);

  // Some of the heads.
  HeadLayout part(size_t first, size_t count) const;
  Heads in(const Tensor& tensor) const;
  Shape dims() const;

  size_t batches = 0;
  size_t heads = 0;
  size_t length = 0;
  size_t depth = 0;
  size_t offset = 0;
  Heads strides;
};

// The length of a past [batch, heads, length, depth], checked against the layout of the new rows.
size_t past_length(ReshapeCall& call, size_t index, const HeadLayout& fresh,
                   TypeSet allowed = kFloats);

// Whether the node is a Concat of two whose result goes to fused attention, which can read a cache
// that has room to grow.
bool joins_cache(const Node& node);

// Checks that the three belong together, and sets the sizes in `attention`. The scale is
// 1 / sqrt(depth) unless one is given.
void set_sizes(Attention& attention, const HeadLayout& query, const HeadLayout& key,
               const HeadLayout& value, std::optional<float> scale);

// [batch, length, heads * depth], for the result of `attention`.
Shape packed_result_shape(const Attention& attention);

// The strides that read a mask as [batch, heads, queries, its own columns].
Heads mask_strides(const Attention& attention, const Shape& mask);

}  // namespace onnxlet
