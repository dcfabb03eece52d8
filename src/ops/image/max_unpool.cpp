// MaxUnpool.
#include <algorithm>
#include <cstring>

#include "kernels/movement/gather.h"
#include "kernels/movement/strided_copy.h"
#include "ops/image/window.h"
#include "ops/movement/indices.h"
#include "ops/op.h"

namespace onnxlet {
namespace {

class MaxUnpool final : public Op {
 public:
  explicit MaxUnpool(NodeReader& node) : attributes_(node, WindowAttributes::kKernelShape) {}

  void reshape(ReshapeCall& call) override {
    frame_ = call.shape(0);
    call.require_type(1, kIndexTypes);
    call.require_shape(1, frame_);
    // The geometry of the pool that is undone: a window that fits any input gives its settings.
    const Shape dims = spatial_dims(frame_, false);
    require(attributes_.kernel_shape().size() == dims.size(),
            "kernel_shape is {}, but the input has {} spatial axes", attributes_.kernel_shape(),
            dims.size());
    window_ = attributes_.on(attributes_.kernel_shape());
    for (size_t i = 0; i < dims.size(); ++i) {
      const WindowAxis& axis = window_.axes[i];
      frame_[2 + i] = (dims[i] - 1) * axis.stride + axis.kernel;
      if (!call.has(2)) frame_[2 + i] -= int64_t{axis.pad_begin} + axis.pad_end;
    }
    const Shape shape = call.has(2) ? axis_list_input(call, 2) : frame_;
    require(shape.size() == frame_.size() && shape.slice(0, 2) == frame_.slice(0, 2),
            "output_shape {} does not fit an input of shape {}", shape, call.shape(0));
    call.declare(0, call.type(0), shape);
    for (size_t i = 2; i < shape.size(); ++i)
      frame_[i] = std::clamp<int64_t>(frame_[i], 0, shape[i]);
  }

  // The standard's own case has the indices count places in the frame that the windows cover, which
  // output_shape then pads. All others count places in the whole output, as in onnxruntime.
  void run(RunCall& call) override {
    Tensor& output = call.output();
    const Tensor places = tuple_places(call, call.input(1), {static_cast<int64_t>(output.size())});
    const Picks picks = places.elements<int32_t>();
    const auto frame_size = static_cast<int32_t>(frame_.count());
    bool is_framed = frame_size != output.size();
    for (const int32_t place : picks) is_framed &= place < frame_size;
    is_framed = is_framed && lie_in_their_windows(picks, call.shape(0), frame_) &&
                !lie_in_their_windows(picks, call.shape(0), output.shape());
    Tensor target = is_framed ? call.temporary(output.type(), frame_) : output;
    const size_t size = size_of(output.type());
    std::memset(target.raw(), 0, target.bytes());
    scatter_slices(size, picks, call.input(0).raw(), target.raw());
    if (!is_framed) return;
    std::memset(output.raw(), 0, output.bytes());
    StridedCopy(size, frame_, frame_.strides(), output.shape().strides())(
        target.raw(), output.raw(), call.workspace());
  }

 private:
  // Whether a MaxPool of a tensor like the output could have given these indices.
  bool lie_in_their_windows(Picks picks, const Shape& input, const Shape& output) const {
    for (size_t i = 0; i < picks.size(); ++i) {
      auto index = static_cast<int64_t>(i);
      int64_t place = picks[i];
      for (size_t axis = input.size(); axis-- > 2; index /= input[axis], place /= output[axis]) {
        const WindowAxis& along = window_.axes[axis - 2];
        const int64_t tap =
            place % output[axis] + along.pad_begin - index % input[axis] * along.stride;
        if (tap < 0 || tap >= along.kernel) return false;
      }
    }
    return true;
  }

  WindowAttributes attributes_;
  Window window_;
  Shape frame_;
};

constexpr OpRow kRows[] = {
    {"MaxUnpool", {9}, {2, 3}, kFloats, make<MaxUnpool>},
};

}  // namespace

OpRows max_unpool_ops() { return kRows; }

}  // namespace onnxlet
