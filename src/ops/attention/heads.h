// What the attention operators share: tensors seen as [batch, heads, length, depth].
#pragma once

#include <optional>

#include "kernels/attention/attention.h"
#include "ops/call.h"
#include "ops/node_reader.h"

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

// An attribute that counts heads. It is 0 if it is optional and absent.
int64_t read_head_count(NodeReader& node, const char* name, bool is_optional = false);

// The attribute `scale`. In the second form, 0 counts as absent.
std::optional<float> read_scale(NodeReader& node);
std::optional<float> read_nonzero_scale(NodeReader& node);

// Checks that the three belong together, and sets the sizes in `attention`. The scale is
// 1 / sqrt(depth) unless one is given.
void set_sizes(Attention& attention, const HeadLayout& query, const HeadLayout& key,
               const HeadLayout& value, std::optional<float> scale);

// [batch, length, heads * depth], for the result of `attention`.
Shape packed_result_shape(const Attention& attention);

// The strides that read a mask as [batch, heads, queries, its own columns].
Heads mask_strides(const Attention& attention, const Shape& mask);

// What an operator that computes in `type` writes a declared output to, and how it ends.
Tensor result_for(RunCall& call, size_t index, DType type);
void deliver(RunCall& call, size_t index, const Tensor& result);

// Throws UNSUPPORTED if the node has the input, or the integer attribute at other than its default.
void refuse_input(NodeReader& node, size_t index, const char* name);
void refuse_option(NodeReader& node, const char* name, int64_t usual = 0);

}  // namespace onnxlet
