// The operator table.
#pragma once

#include "core/function_ref.h"
#include "ops/op.h"

namespace onnxlet {

// The row for a node's operator and opset, or null.
const OpRow* find_row(const Node& node);

// Whether the node's operator has any of these traits. A null node has none.
bool has_any(const Node* node, Traits traits);

void for_each_row(FunctionRef<void(const OpRow&)> visit);

}  // namespace onnxlet
