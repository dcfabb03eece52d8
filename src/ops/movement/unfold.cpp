// onnxruntime's UnfoldTensor, which stands for PyTorch's Tensor.unfold: the windows along one axis,
// with their elements along a new last axis.
#include <algorithm>

#include "ops/movement/strided_op.h"

namespace onnxlet {
namespace {

class Unfold final : public StridedOp {
 public:
  explicit Unfold(NodeReader& node)
      : axis_(node.integer("dim", -1)),
        size_(node.integer("size")),
        step_(node.integer("step", 1)) {
    require(size_ >= 0, "size is {}, but may not be negative", size_);
    require(step_ > 0, "step is {}, but must be positive", step_);
  }

  void reshape(ReshapeCall& call) override {
    Shape shape = call.shape(0);
    Shape strides = shape.strides();
    const size_t axis = resolve_axis(axis_, shape.size());
    const int64_t length = shape[axis];
    require(size_ <= length, "a window of {} does not fit an axis of length {}", size_, length);
    shape[axis] = checked_add((length - size_) / step_, 1);
    shape.push_back(size_);
    strides.push_back(strides[axis]);
    // A longer step gives one window too, and this one cannot overflow.
    strides[axis] *= std::min(step_, length);
    declare(call, shape, shape, strides);
  }

 private:
  int64_t axis_;
  int64_t size_;
  int64_t step_;
};

constexpr OpRow kRows[] = {
    {"com.microsoft.UnfoldTensor", {1}, {1, 1}, kAnyType, make<Unfold>, kPackedAsBytes},
};

}  // namespace

OpRows unfold_ops() { return kRows; }

}  // namespace onnxlet
