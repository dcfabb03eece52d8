// Attributes that several attention operators have.
#pragma once

#include <optional>

#include "ops/node_reader.h"

namespace onnxlet {

// An attribute that counts heads. It is 0 if it is optional and absent.
int64_t read_head_count(NodeReader& node, const char* name, bool is_optional = false);

// The attribute `scale`. In the second form, 0 counts as absent.
std::optional<float> read_scale(NodeReader& node);
std::optional<float> read_nonzero_scale(NodeReader& node);

}  // namespace onnxlet
