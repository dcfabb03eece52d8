// Which nodes apply a function of one float to each element.
#pragma once

#include <optional>

#include "core/functions.h"
#include "graph/node.h"
#include "ops/node_reader.h"

namespace onnxlet {

// The function with the attributes that the node gives it.
UnaryFunction read_function(NodeReader& node, UnaryFunction::Kind kind);

// What the node does to its first input, if its other inputs, such as Clip's bounds or Pow's
// exponent, are known and leave a function of one number.
std::optional<UnaryFunction> function_of(const Node& node);

// The powers that have a function of their own.
std::optional<UnaryFunction> power_function(double exponent);

}  // namespace onnxlet
