#include "graph/dims.h"

#include <algorithm>

#include "core/elements.h"

namespace onnxlet {

int rank_of(const Edge* edge) {
  return edge && edge->dims ? static_cast<int>(edge->dims->size()) : -1;
}

int64_t dim_of(const Edge* edge, int64_t axis) {
  const int rank = rank_of(edge);
  if (axis < 0) axis += rank;
  return axis >= 0 && axis < rank ? (*edge->dims)[axis] : kUnknownDim;
}

int64_t count_of(const Edge* edge) {
  if (rank_of(edge) < 0) return -1;
  int64_t count = 1;
  for (const int64_t dim : *edge->dims) {
    if (dim < 0 || dim > kMaxElements || count * dim > kMaxElements) return -1;
    count *= dim;
  }
  return count;
}

Shape dims_of(const Edge* edge) { return Shape(*edge->dims); }

std::optional<Shape> numbers_of(const Edge* edge) {
  const Tensor* list = edge->known();
  if (!list || list->rank() != 1 || list->size() > kMaxRank ||
      !is_in(list->type(), types(DType::Int32, DType::Int64))) {
    return {};
  }
  return Shape(to_ints(*list));
}

Interval clamped_interval(int64_t start, int64_t end, int64_t size) {
  const int64_t first = std::clamp<int64_t>(start < 0 ? start + size : start, 0, size);
  return {first, std::clamp(end < 0 ? end + size : end, first, size)};
}

}  // namespace onnxlet
