#include "ops/movement/indices.h"

#include <utility>

#include "kernels/movement/gather.h"

namespace onnxlet {

bool is_given(const Call& call, size_t index) {
  return call.has(index) && call.shape(index).count() > 0;
}

std::vector<int64_t> flat_input(ReshapeCall& call, size_t index) {
  call.require_type(index, kIndexTypes);
  return call.ints(index);
}

std::vector<int64_t> list_input(ReshapeCall& call, size_t index) {
  if (!call.shape(index).empty()) call.require_rank(index, 1);
  return flat_input(call, index);
}

Shape axis_list_input(ReshapeCall& call, size_t index) { return Shape(list_input(call, index)); }

Shape axes_or_first(const Shape& axes, size_t count, size_t rank) {
  Shape all = axes;
  while (axes.empty() && all.size() < count) all.push_back(std::ssize(all));
  return resolve_axes(all, rank);
}

Tensor tuple_places(const RunCall& call, const Tensor& indices, const Shape& dims) {
  if (dims.empty())
    return Tensor::zeros(DType::Int32, indices.shape().slice(0, indices.rank() - 1));
  const size_t count = indices.size() / dims.size();
  Tensor places = call.temporary(DType::Int32, {static_cast<int64_t>(count)});
  const size_t wrong =
      flatten_indices(indices.type(), indices.raw(), count, dims, places.data<int32_t>());
  if (wrong < indices.size()) {
    reject("index {} is out of range for an axis of length {}",
           load_int(indices.type(), indices.raw(), wrong), dims[wrong % dims.size()]);
  }
  return places;
}

Tensor element_places(const RunCall& call, const Tensor& indices, const Shape& data, size_t axis) {
  Tensor places = tuple_places(call, indices, {data[axis]});
  const Shape& box = indices.shape();
  Shape strides = data.strides();
  const auto index_stride = static_cast<size_t>(std::exchange(strides[axis], 0));
  const size_t last = box.size() - 1;
  const size_t width = box.count(last);
  const auto step = static_cast<size_t>(strides[last]);
  for (size_t row = 0; row * width < places.size(); ++row) {
    size_t base = 0;
    for (size_t i = last, rest = row; i-- > 0; rest /= static_cast<size_t>(box[i])) {
      base += rest % static_cast<size_t>(box[i]) * static_cast<size_t>(strides[i]);
    }
    spread_places(index_stride, base, step, places.data<int32_t>() + row * width, width);
  }
  return places;
}

void require_element_indices(const Shape& indices, const Shape& data, size_t axis) {
  bool fits = indices.size() == data.size();
  for (size_t i = 0; i < data.size() && fits; ++i) fits = i == axis || indices[i] <= data[i];
  require(fits, "indices of shape {} do not fit data of shape {} along axis {}", indices, data,
          axis);
}

Shape indexed_slices_shape(const Shape& indices, const Shape& data, size_t batch_rank) {
  // As in onnxruntime, the items of the data's batch share the tuples evenly, whatever their shape.
  const auto shares_evenly = [&] {
    const size_t items = data.count(0, batch_rank);
    const size_t tuples = indices.count(0, indices.size() - 1);
    return items == 0 ? tuples == 0 : tuples % items == 0;
  };
  require(batch_rank < indices.size() && batch_rank < data.size() &&
              indices.back() <= static_cast<int64_t>(data.size() - batch_rank) && shares_evenly(),
          "indices of shape {} do not fit data of shape {} with {} batch axes", indices, data,
          batch_rank);
  Shape shape = indices.slice(0, indices.size() - 1);
  shape.append(data.slice(batch_rank + static_cast<size_t>(indices.back())));
  return shape;
}

}  // namespace onnxlet
