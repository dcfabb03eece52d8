// Softmax and LogSoftmax.
#include "ops/normalization/softmax.h"

#include "kernels/reduction/softmax.h"
#include "ops/elementwise/elementwise.h"
#include "ops/op.h"
#include "ops/reduction/reducer.h"

namespace onnxlet {
namespace {

constexpr size_t kLargestFloat16 = 65504;

class Softmax final : public Op {
 public:
  Softmax(NodeReader& node, bool is_log) : axes_(node), is_log_(is_log) {}

  void reshape(ReshapeCall& call) override {
    axes_.resolve(call.shape(0).size());
    split_ = split_at(call.shape(0), axes_.first, axes_.last);
    call.declare(0, call.type(0), call.shape(0));
    call.allow_in_place(0);
  }

  void run(RunCall& call) override {
    if (split_.inner == 1 && call.type(0) == DType::Float32) {
      run_by_rows(call);
    } else {
      run_in_steps(call);
    }
  }

 private:
  void run_by_rows(RunCall& call) const {
    const auto* x = call.input(0).data<float>();
    auto* y = call.output().data<float>();
    const auto row = is_log_ ? log_softmax_row : softmax_row;
    const size_t length = split_.length;
    call.workspace().parallel_ranges(split_.outer, kElementsPerTask / length,
                                     [&](size_t begin, size_t end, size_t) {
                                       for (size_t i = begin; i < end; ++i)
                                         row(x + i * length, y + i * length, length);
                                     });
  }

  void run_in_steps(RunCall& call) const {
    const Tensor& x = call.input(0);
    Tensor& y = call.output();
    const AxisSet axes = axis_range(axes_.first, axes_.last);
    Tensor shifted = is_in(y.type(), kHalves) ? call.temporary(DType::Float32, y.shape()) : y;
    combine(call, BinaryKind::Sub, x, reduced(call, Reduction::Max, x, axes), shifted);
    Tensor powers = is_log_ ? call.temporary(y.type(), y.shape()) : y;
    map(call, {UnaryFunction::Kind::Exp}, shifted, powers);
    Tensor sums = reduced(call, Reduction::Sum, powers, axes);
    // The standard defines Softmax by steps in the tensor's own type, and its suite can tell.
    if (split_.length <= kLargestFloat16) sums = call.converted(sums, y.type());
    if (is_log_) map(call, {UnaryFunction::Kind::Log}, sums, sums);
    combine(call, is_log_ ? BinaryKind::Sub : BinaryKind::Div, y, sums, y);
  }

  SoftmaxAxes axes_;
  bool is_log_;
  AxisSplit split_{};
};

constexpr OpRow kRows[] = {
    {"LogSoftmax",
     {1},
     {1, 1},
     kFloats,
     make<Softmax, true>,
     kHalfAsFloat | kKeepsShape | kLinearTime | kWidens},
    {"Softmax", {1}, {1, 1}, kFloats, make<Softmax, false>, kKeepsShape | kLinearTime | kWidens},
};

}  // namespace

OpRows softmax_ops() { return kRows; }

}  // namespace onnxlet
