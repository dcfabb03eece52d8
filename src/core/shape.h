// Shapes and axes.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>

#include "core/limits.h"

namespace onnxlet {

using Ints = std::span<const int64_t>;

// One integer for each axis: dimensions, but also strides or a permutation. It never allocates,
// and growing it past kMaxRank is a Limit error.
class Shape {
 public:
  Shape() = default;
  Shape(std::initializer_list<int64_t> dims);
  explicit Shape(Ints dims);
  static Shape filled(size_t rank, int64_t value);

  size_t size() const { return rank_; }
  bool empty() const { return rank_ == 0; }
  int64_t* data() { return dims_; }
  const int64_t* data() const { return dims_; }
  int64_t* begin() { return dims_; }
  int64_t* end() { return dims_ + rank_; }
  const int64_t* begin() const { return dims_; }
  const int64_t* end() const { return dims_ + rank_; }
  int64_t& operator[](size_t axis) { return dims_[axis]; }
  int64_t operator[](size_t axis) const { return dims_[axis]; }
  int64_t& back() { return dims_[rank_ - 1]; }
  int64_t back() const { return dims_[rank_ - 1]; }

  void push_back(int64_t dim);
  void append(Ints dims);
  void insert(size_t axis, int64_t dim);
  void erase(size_t axis);

  // The axes from `first` up to `last`, or to the end.
  Shape slice(size_t first, size_t last = kMaxRank) const;

  // The product over those axes. Throws for a negative dimension, and past kMaxElements.
  size_t count(size_t first = 0, size_t last = kMaxRank) const;

  // Row-major strides, in elements.
  Shape strides() const;

  // Axis i of the result is axis order[i] of this shape.
  Shape permuted(Ints order) const;

  bool operator==(const Shape& other) const;

 private:
  size_t rank_ = 0;
  int64_t dims_[kMaxRank];
};

// A tensor as [outer, length, inner], around the axis that an operator works along.
struct AxisSplit {
  size_t outer;
  size_t length;
  size_t inner;
};

// An axis in [-rank, rank) as an index. Throws for any other.
size_t resolve_axis(int64_t axis, size_t rank);

// The same for a list, which keeps its order and may name no axis twice.
Shape resolve_axes(Ints axes, size_t rank);

// The shape that both broadcast to, by NumPy's rule. Throws if there is none.
Shape broadcast(const Shape& a, const Shape& b);

// The strides that read a `from` tensor as a `to` one: 0 along broadcast axes. Throws if it does
// not broadcast to that shape.
Shape broadcast_strides(const Shape& from, const Shape& to);

}  // namespace onnxlet
