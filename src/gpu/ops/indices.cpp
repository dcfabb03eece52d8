#include "gpu/ops/indices.h"

#include <utility>

#include "gpu/ops/box.h"
#include "kernels/movement/gather.h"

namespace onnxlet::gpu {

void set_tuples(EncodeCall& call, Dispatch& dispatch, const Shape& dims) {
  const Tensor* known = call.on_host(1);
  if (!known) {
    dispatch.write_atomically(
        "faults", call.fault_report("index {} is out of range for an axis of length {}"));
  } else if (known->size() > 0) {
    std::vector<int32_t> places(known->size() / dims.size());
    const size_t wrong =
        flatten_indices(known->type(), known->raw(), places.size(), dims, places.data());
    if (wrong < known->size()) decline_bad_index();
  }
  dispatch.read("indices", call.input(1))
      .define("LONG_INDICES", call.type(1) == DType::Int64)
      .set("depth", dims.size())
      .set_list("bound", dims);
}

void set_element_indices(EncodeCall& call, Dispatch& dispatch, size_t axis) {
  set_tuples(call, dispatch, {call.shape(0)[axis]});
  Shape strides[] = {call.shape(0).strides()};
  dispatch.define("ELEMENTS", 1).set("axis_stride", std::exchange(strides[0][axis], 0));
  Box(call.shape(1), strides).set_in(dispatch);
}

void check_range(EncodeCall& call, Dispatch& dispatch, size_t input, int64_t most,
                 const char* pattern) {
  const Tensor* known = call.on_host(input);
  if (!known) {
    dispatch.write_atomically("faults", call.fault_report(pattern));
    return;
  }
  for (const int64_t value : known->elements<int64_t>()) {
    if (value < 0 || value > most) decline_bad_index();
  }
}

}  // namespace onnxlet::gpu
