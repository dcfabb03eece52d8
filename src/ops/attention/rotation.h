// Rotary position embedding of all heads, on the CPU.
#pragma once

#include "ops/attention/heads.h"
#include "ops/attention/rotation_description.h"

namespace onnxlet {

// Rotation::row_of for a token.
using TokenPosition = FunctionRef<int64_t(size_t batch, size_t token)>;

// Source and target hold floats.
void rotate_heads(RunCall& call, const Rotation& rotation, const HeadLayout& layout,
                  const Tensor& source, const Heads& target, TokenPosition position);

}  // namespace onnxlet
