#include "ops/inference.h"

#include "core/axes.h"
#include "core/error.h"

namespace onnxlet {

DType InferCall::type(size_t index) const {
  return has(index) ? node_.input(index)->type : DType::Undefined;
}

DType InferCall::shared_type() const { return type(type(0) == DType::Undefined ? 1 : 0); }

Dims InferCall::dims(size_t index) const {
  if (rank(index) < 0) return {};
  return dims_of(node_.input(index));
}

Dims InferCall::broadcast_dims() const {
  Shape result;
  for (const Edge* input : node_.inputs()) {
    if (rank_of(input) < 0) return {};
    result = onnxlet::broadcast_dims(result, dims_of(input));
  }
  return result;
}

const Tensor* InferCall::known(size_t index) const {
  return has(index) ? node_.input(index)->known() : nullptr;
}

Dims InferCall::numbers(size_t index, const Shape& otherwise) const {
  return has(index) ? numbers_of(node_.input(index)) : otherwise;
}

Dims InferCall::values(size_t index) const {
  return rank(index) == 1 ? tracer_(node_.input(index)) : std::nullopt;
}

Dims InferCall::sizes(size_t index) const {
  Dims list = values(index);
  if (!list) return {};
  for (int64_t& size : *list) {
    if (size < 0 && !is_symbol(size)) size = kUnknownDim;
  }
  return list;
}

void InferCall::declare(size_t index, DType type, const Dims& dims) {
  has_declared_ = true;
  Edge* edge = node_.output(index);
  if (!edge || edge->dims) return;
  edge->type = type;
  if (dims) edge->dims.emplace(dims->begin(), dims->end());
}

Shape unknown_dims(size_t rank) { return Shape::filled(rank, kUnknownDim); }

Dims reduced_dims(const InferCall& call, const Shape& listed, bool keeps_dims) {
  const Dims dims = call.dims(0);
  const Dims axes = call.numbers(1, listed);
  if (!dims || dims->empty() || !axes || axes->empty()) return {};
  return reduced_shape(*dims, axis_set(*axes, dims->size()), keeps_dims);
}

void declare_projection(InferCall& call, int64_t columns) {
  Dims dims = call.rank(0) > 0 ? call.dims(0) : std::nullopt;
  if (dims) dims->back() = columns;
  call.declare(0, call.type(0), dims);
}

Shape broadcast_dims(const Shape& a, const Shape& b) {
  if (a.size() < b.size()) return broadcast_dims(b, a);
  Shape result = a;
  int64_t* dim = result.end() - b.size();
  for (const int64_t other : b) {
    if (*dim == 1 || (*dim < 0 && other >= 0 && other != 1)) {
      *dim = other;
    } else if (other != 1 && other != *dim) {
      require(other < 0, "shapes do not broadcast");
      if (*dim < 0) *dim = kUnknownDim;
    }
    ++dim;
  }
  return result;
}

}  // namespace onnxlet
