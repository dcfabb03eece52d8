// The Reduce operators.
#include "kernels/elementwise/convert.h"
#include "ops/elementwise/elementwise.h"
#include "ops/op.h"
#include "ops/reduction/reduce_description.h"
#include "ops/reduction/reducer.h"

namespace onnxlet {
namespace {

using enum Reduction;
using Function = UnaryFunction::Kind;

// The largest element is taken out first, so that no exponential overflows.
Tensor log_sum_exp(const RunCall& call, const Tensor& x, AxisSet axes) {
  Tensor top = reduced(call, Max, x, axes);
  map(call, {Function::FiniteOrZero}, top, top);
  Tensor y = combined(call, BinaryKind::Sub, x, top);
  map(call, {Function::Exp}, y, y);
  y = reduced(call, Sum, y, axes);
  map(call, {Function::Log}, y, y);
  return combined(call, BinaryKind::Add, y, top);
}

class Reduce final : public ReduceDescription {
 public:
  Reduce(NodeReader& node, Reduction reduction, Finish finish = Finish::None)
      : ReduceDescription(reduction, finish), keeps_dims_(node.flag("keepdims", true)) {
    if (node.opset() >= (node.node().is("ReduceSum") ? 13 : 18)) {
      empty_means_all_ = !node.flag("noop_with_empty_axes");
    } else {
      require(!node.has_input(1), "at opset {}, axes is an attribute and not an input",
              node.opset());
      listed_ = Shape(node.integers("axes"));
    }
  }

  void reshape(ReshapeCall& call) override {
    const Shape& shape = call.shape(0);
    // As in PyTorch, a scalar may be reduced along axis 0.
    const size_t rank = std::max<size_t>(shape.size(), 1);
    axes_ = call.has(1) ? axis_set(call.ints(1), rank) : axis_set(listed_, rank);
    axes_ &= axis_range(0, shape.size());
    if (axes_ == 0 && empty_means_all_) axes_ = axis_range(0, shape.size());
    call.declare(0, call.type(0), reduced_shape(shape, axes_, keeps_dims_));
    // Along no axes these leave every element as it is, where a sum from 0 would not keep -0.
    const bool is_plain =
        reduction_ != SumAbs && reduction_ != SumSquare && finish_ <= Finish::Mean;
    if (axes_ == 0 && is_plain) call.declare_view(shape);
  }

  void infer(InferCall& call) const override {
    call.declare(0, call.type(0), reduced_dims(call, listed_, keeps_dims_));
  }

  void run(RunCall& call) override {
    const Tensor result = compute(call);
    convert(result.type(), result.raw(), call.type(0), call.output().raw(), result.size());
  }

 private:
  Tensor compute(const RunCall& call) const {
    const Tensor& x = call.input(0);
    if (finish_ == Finish::None) return reduced(call, reduction_, x, axes_);
    if (finish_ == Finish::Mean) return averaged(call, reduction_, x, axes_);
    Tensor y = call.converted(x, is_integral(x.type()) ? DType::Float64 : working_type(x.type()));
    if (finish_ == Finish::LogOfExponentials) return log_sum_exp(call, y, axes_);
    y = reduced(call, reduction_, y, axes_);
    map(call, {finish_ == Finish::Root ? Function::Sqrt : Function::Log}, y, y);
    return y;
  }

  bool keeps_dims_;
  bool empty_means_all_ = true;
  Shape listed_;
};

constexpr OpRow kRows[] = {
    {"ReduceL1", {1}, {1, 2}, kNumbers, make<Reduce, SumAbs>, kReduces | kShapedByValues},
    {"ReduceL2",
     {1},
     {1, 2},
     kNumbers,
     make<Reduce, SumSquare, Finish::Root>,
     kReduces | kShapedByValues},
    {"ReduceLogSum",
     {1},
     {1, 2},
     kNumbers,
     make<Reduce, Sum, Finish::Log>,
     kReduces | kShapedByValues},
    {"ReduceLogSumExp",
     {1},
     {1, 2},
     kNumbers,
     make<Reduce, Sum, Finish::LogOfExponentials>,
     kReduces | kShapedByValues},
    {"ReduceMax", {1}, {1, 2}, kNumbers | kBool, make<Reduce, Max>, kReduces | kShapedByValues},
    {"ReduceMean",
     {1},
     {1, 2},
     kNumbers,
     make<Reduce, Sum, Finish::Mean>,
     kReduces | kShapedByValues},
    {"ReduceMin", {1}, {1, 2}, kNumbers | kBool, make<Reduce, Min>, kReduces | kShapedByValues},
    {"ReduceProd", {1}, {1, 2}, kNumbers, make<Reduce, Product>, kReduces | kShapedByValues},
    {"ReduceSum", {1}, {1, 2}, kNumbers, make<Reduce, Sum>, kReduces | kShapedByValues},
    {"ReduceSumSquare", {1}, {1, 2}, kNumbers, make<Reduce, SumSquare>, kReduces | kShapedByValues},
};

}  // namespace

OpRows reduce_ops() { return kRows; }

}  // namespace onnxlet
