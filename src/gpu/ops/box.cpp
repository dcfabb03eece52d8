#include "gpu/ops/box.h"

namespace onnxlet::gpu {
namespace {

constexpr size_t kMostAxes = 8;

}  // namespace

Box::Box(const Shape& sizes, std::span<const Shape> strides) : strides_(strides.size()) {
  for (size_t axis = sizes.size(); axis-- > 0;) {
    if (sizes[axis] == 1) continue;
    bool merges = !sizes_.empty();
    for (size_t i = 0; merges && i < strides.size(); ++i) {
      merges = strides[i][axis] == strides_[i].back() * sizes_.back();
    }
    if (merges) {
      sizes_.back() *= sizes[axis];
      continue;
    }
    sizes_.push_back(sizes[axis]);
    for (size_t i = 0; i < strides.size(); ++i) strides_[i].push_back(strides[i][axis]);
  }
  if (!sizes_.empty()) return;
  sizes_.push_back(1);
  for (Shape& steps : strides_) steps.push_back(0);
}

bool Box::has_vectors(size_t tensor, int64_t first) const {
  if (size(0) % 4 != 0 || stride(tensor, 0) != 1 || first % 4 != 0) return false;
  for (size_t axis = 1; axis < rank(); ++axis) {
    if (stride(tensor, axis) % 4 != 0) return false;
  }
  return true;
}

void Box::set_in(Dispatch& dispatch) const {
  if (rank() > kMostAxes) decline("its shader takes fewer axes");
  int64_t steps[kMostAxes * kMostTensors] = {};
  for (size_t axis = 0; axis < rank(); ++axis) {
    for (size_t i = 0; i < strides_.size(); ++i) steps[axis * kMostTensors + i] = stride(i, axis);
  }
  dispatch.set("box_rank", rank())
      .set_list("box_size", sizes_, kMostAxes)
      .set_list("box_steps", steps, std::size(steps));
}

}  // namespace onnxlet::gpu
