// What is known of an edge's dimensions before any run. A null edge has nothing known.
#pragma once

#include <optional>

#include "graph/node.h"

namespace onnxlet {

// An unknown dimension is a symbol: a number from kFirstSymbol down. Those with one symbol have one
// size in every run. A tensor's element may also be kAnyInteger, of which nothing is known.
inline constexpr int64_t kFirstSymbol = -(int64_t{1} << 40);
inline constexpr int64_t kAnyInteger = INT64_MIN;

constexpr bool is_number(int64_t value) { return value > kFirstSymbol; }
constexpr bool is_symbol(int64_t value) { return !is_number(value) && value != kAnyInteger; }

// Each of these is negative where it is not known. An axis may count from the end.
int rank_of(const Edge* edge);
int64_t dim_of(const Edge* edge, int64_t axis);
int64_t count_of(const Edge* edge);
// For an edge whose rank is known.
Shape dims_of(const Edge* edge);

// A list of integers, if the edge is a constant one with at most an entry for each axis.
std::optional<Shape> numbers_of(const Edge* edge);

// The positions from `first` up to `last` that a Slice with step 1 takes of `size`.
struct Interval {
  int64_t first;
  int64_t last;
};
Interval clamped_interval(int64_t start, int64_t end, int64_t size);

}  // namespace onnxlet
