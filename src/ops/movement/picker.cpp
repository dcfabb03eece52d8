#include "ops/movement/picker.h"

#include "kernels/movement/gather.h"

namespace onnxlet {

void Picker::gather(RunCall& call, Pick pick, const void* filler) {
  const Tensor& input = call.input(0);
  const Shape& shape = call.output().shape();
  const bool is_new = picks_.empty();
  if (is_new) {
    size_t total = 0;
    for (const int64_t dim : shape) total += static_cast<size_t>(dim);
    picks_ = std::vector<int32_t>(total);
    changed_axes_ = 0;
  }
  Picks picks[kMaxRank];
  int32_t* next = picks_.data();
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    const auto length = static_cast<int32_t>(shape[axis]);
    for (int32_t place = 0; is_new && place < length; ++place) {
      next[place] = pick(axis, place);
      if (next[place] != place || length != input.shape()[axis]) changed_axes_ |= 1U << axis;
    }
    if ((changed_axes_ >> axis & 1) != 0) picks[axis] = {next, static_cast<size_t>(length)};
    next += length;
  }
  gather_axes(size_of(input.type()), input.shape(), picks, filler, input.raw(), call.output().raw(),
              call.workspace());
}

}  // namespace onnxlet
