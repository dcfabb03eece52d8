// What is known of the elements of the short integer tensors in which models compute shapes.
#pragma once

#include <optional>

#include "graph/graph.h"

namespace onnxlet {

// An unknown dimension is a symbol: a number from kFirstSymbol down. Those with one symbol have one
// size in every run. A tensor's element may also be kAnyInteger, of which nothing is known.
inline constexpr int64_t kFirstSymbol = -(int64_t{1} << 40);
inline constexpr int64_t kAnyInteger = INT64_MIN;

constexpr bool is_number(int64_t value) { return value > kFirstSymbol; }
constexpr bool is_symbol(int64_t value) { return !is_number(value) && value != kAnyInteger; }

// Nullopt unless the edge is an int32 or int64 scalar, or a vector of a known, short length.
std::optional<Shape> values_of(const Edge* edge);

// The dimensions of a Reshape's output. Empty for other nodes, and for unknown ranks.
Shape target_of(const Node* reshape);

// The numbers that take a Reshape from these dimensions to those, in place of `reshape`.
std::optional<Shape> constant_target(const Node& reshape, const Shape& from, Shape to);

// The positions from `first` up to `last` that a Slice with step 1 takes of `size`.
struct Interval {
  int64_t first;
  int64_t last;
};
Interval clamped_interval(int64_t start, int64_t end, int64_t size);

// The axes whose sizes a Shape node gives.
Interval shape_interval(const Node& node, size_t rank);

}  // namespace onnxlet
