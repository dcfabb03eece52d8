#include "core/shape.h"

#include <algorithm>

#include "core/error.h"

namespace onnxlet {

Shape::Shape(std::initializer_list<int64_t> dims) { append(Ints(dims.begin(), dims.size())); }

Shape::Shape(Ints dims) { append(dims); }

Shape Shape::filled(size_t rank, int64_t value) {
  Shape shape;
  while (shape.size() < rank) shape.push_back(value);
  return shape;
}

void Shape::push_back(int64_t dim) {
  if (rank_ == kMaxRank) fail(Code::Limit, "a tensor may have at most {} dimensions", kMaxRank);
  dims_[rank_++] = dim;
}

void Shape::append(Ints dims) {
  for (const int64_t dim : dims) push_back(dim);
}

void Shape::insert(size_t axis, int64_t dim) {
  push_back(dim);
  for (size_t i = rank_ - 1; i > axis; --i) std::swap(dims_[i], dims_[i - 1]);
}

void Shape::erase(size_t axis) {
  --rank_;
  for (size_t i = axis; i < rank_; ++i) dims_[i] = dims_[i + 1];
}

Shape Shape::slice(size_t first, size_t last) const {
  Shape part;
  for (size_t i = first; i < std::min(last, rank_); ++i) part.push_back(dims_[i]);
  return part;
}

size_t Shape::count(size_t first, size_t last) const {
  int64_t product = 1;
  bool is_empty = false;
  for (size_t i = first; i < last && i < rank_; ++i) {
    const int64_t dim = dims_[i];
    if (dim < 0) reject("shape {} has a negative dimension", *this);
    if (dim == 0) {
      is_empty = true;
      continue;
    }
    if (dim > kMaxElements || product * dim > kMaxElements) {
      fail(Code::Limit, "shape {} is past the limit of {} elements", *this, kMaxElements);
    }
    product *= dim;
  }
  return is_empty ? 0 : static_cast<size_t>(product);
}

Shape Shape::strides() const {
  Shape strides = *this;
  int64_t stride = 1;
  for (size_t i = rank_; i-- > 0;) {
    strides[i] = stride;
    stride *= dims_[i];
  }
  return strides;
}

Shape Shape::permuted(Ints order) const {
  Shape result;
  for (const int64_t axis : order) result.push_back(dims_[axis]);
  return result;
}

bool Shape::operator==(const Shape& other) const {
  if (rank_ != other.rank_) return false;
  for (size_t i = 0; i < rank_; ++i) {
    if (dims_[i] != other.dims_[i]) return false;
  }
  return true;
}

size_t resolve_axis(int64_t axis, size_t rank) {
  const auto count = static_cast<int64_t>(rank);
  require(axis >= -count && axis < count, "axis {} is out of range for rank {}", axis, rank);
  return static_cast<size_t>(axis < 0 ? axis + count : axis);
}

Shape resolve_axes(Ints axes, size_t rank) {
  Shape resolved;
  for (const int64_t axis : axes) {
    const auto index = static_cast<int64_t>(resolve_axis(axis, rank));
    for (const int64_t earlier : resolved) {
      require(earlier != index, "axes {} name axis {} twice", axes, index);
    }
    resolved.push_back(index);
  }
  return resolved;
}

Shape broadcast(const Shape& a, const Shape& b) {
  const bool a_is_longer = a.size() >= b.size();
  Shape result = a_is_longer ? a : b;
  int64_t* dim = result.end() - (a_is_longer ? b : a).size();
  for (const int64_t other : a_is_longer ? b : a) {
    require(*dim == other || *dim == 1 || other == 1, "shapes {} and {} do not broadcast", a, b);
    if (*dim == 1) *dim = other;
    ++dim;
  }
  return result;
}

Shape broadcast_strides(const Shape& from, const Shape& to) {
  constexpr const char* kMismatch = "shape {} does not broadcast to {}";
  require(from.size() <= to.size(), kMismatch, from, to);
  Shape strides = Shape::filled(to.size(), 0);
  int64_t stride = 1;
  for (size_t i = from.size(), axis = to.size(); i-- > 0;) {
    --axis;
    require(from[i] == to[axis] || from[i] == 1, kMismatch, from, to);
    if (from[i] != 1) strides[axis] = stride;
    stride *= from[i];
  }
  return strides;
}

}  // namespace onnxlet
