// Scaled dot-product attention in one shader, which never holds the matrix of scores.
#pragma once

#include "gpu/ops/heads.h"

namespace onnxlet::gpu {

// What ScoreMask means on the GPU. Its strides and `fill` are those of the Attention.
struct DeviceMask {
  enum class Kind : uint8_t {
    Plain,    // numbers or booleans
    Padding,  // `fill` is added where an element is not positive
    Ends,     // the same past each entry's end, and before its start if as many starts follow
  };

  DeviceTensor tensor;
  Kind kind = Kind::Plain;
  size_t offset = 0;
};

// Of the layouts, only the offsets and the strides count.
struct AttentionOperands {
  DeviceHeads query;
  DeviceHeads key;
  DeviceHeads value;
  DeviceHeads result;
  KeyExtents extents;
  std::optional<DeviceMask> masks[2]{};
  std::optional<DeviceTensor> sinks{};
  float sink = -INFINITY;  // that of every head, without `sinks`
};

// Declines unless there are queries, keys and values, and each has elements.
void require_elements(const Attention& attention);

// Takes the sizes and options from `attention`, and none of its pointers.
void attend(EncodeCall& call, const Attention& attention, const AttentionOperands& operands);

}  // namespace onnxlet::gpu
