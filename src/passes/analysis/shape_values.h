// What is known of the elements of the short integer tensors in which models compute shapes.
#pragma once

#include <optional>

#include "graph/dims.h"

namespace onnxlet {

// Nullopt unless the edge is an int32 or int64 scalar, or a vector of a known, short length.
std::optional<Shape> values_of(const Edge* edge);

// The dimensions of a Reshape's output. Empty for other nodes, and for unknown ranks.
Shape target_of(const Node* reshape);

// The numbers that take a Reshape from these dimensions to those, in place of `reshape`.
std::optional<Shape> constant_target(const Node& reshape, const Shape& from, Shape to);

// The axes whose sizes a Shape node gives.
Interval shape_interval(const Node& node, size_t rank);

}  // namespace onnxlet
