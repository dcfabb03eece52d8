#include "core/axes.h"

namespace onnxlet {

AxisSet axis_set(Ints axes, size_t rank) {
  AxisSet set = 0;
  for (const int64_t axis : axes) set |= 1U << resolve_axis(axis, rank);
  return set;
}

AxisSplit split_at(const Shape& shape, size_t first, size_t last) {
  return {shape.count(0, first), shape.count(first, last), shape.count(last)};
}

Shape reduced_shape(const Shape& shape, AxisSet axes, bool keeps_dims) {
  Shape result;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (keeps_dims || !has_axis(axes, axis))
      result.push_back(has_axis(axes, axis) ? 1 : shape[axis]);
  }
  return result;
}

Shape inverse(const Shape& permutation) {
  Shape result = permutation;
  for (size_t i = 0; i < permutation.size(); ++i) result[permutation[i]] = static_cast<int64_t>(i);
  return result;
}

}  // namespace onnxlet
