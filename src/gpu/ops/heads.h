// What the shaders of attention are told about their operands.
#pragma once

#include <optional>

#include "gpu/dispatch.h"
#include "ops/attention/heads.h"

namespace onnxlet::gpu {

// A tensor, and where its heads lie in it.
struct DeviceHeads {
  // Whether each row is made of aligned vectors of four.
  bool has_vectors(size_t depth) const;

  DeviceTensor tensor;
  HeadLayout layout;
};

// A temporary [batch, heads, length, depth].
DeviceHeads dense_heads(EncodeCall& call, DType type, const Shape& dims);

// The shader reads the strides as `p.name`, a vec4i.
void set_steps(Dispatch& dispatch, std::string_view name, const Heads& strides);

// The KeyExtent of each batch entry, for shaders/extents.wgsl.
struct KeyExtents {
  // Makes the lengths come from an input. If the host has that, `extent_of` checks its elements.
  // Otherwise the shader does, and the run fails with `pattern`, which takes the element and
  // `bound`.
  void read_lengths(EncodeCall& call, size_t input, FunctionRef<KeyExtent(int64_t)> extent_of,
                    const char* pattern, int64_t bound);
  void set_in(Dispatch& dispatch) const;

  // That of all entries. With `lengths`, its length is an upper bound.
  KeyExtent common;
  // An element of `lengths` is valid from `least` to `most`, and gives a length when `shift` is
  // added. Unless `last_queries` is 0, so many queries lie at the last keys.
  int64_t least = 0;
  int64_t most = 0;
  int32_t shift = 0;
  size_t last_queries = 0;

  std::optional<DeviceTensor> lengths{};
  std::optional<DeviceTensor> faults{};
  int64_t reported_bound = 0;
};

// Those of entries that all have this many keys, of which so many come before the first query.
inline KeyExtents equal_extents(size_t length, size_t offset = 0) {
  return {{static_cast<int32_t>(length), static_cast<int32_t>(offset)}};
}

}  // namespace onnxlet::gpu
