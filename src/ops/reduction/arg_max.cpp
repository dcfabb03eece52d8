// ArgMax, ArgMin and Hardmax. As in NumPy, a NaN counts as both the largest and the smallest.
#include <cstring>

#include "ops/elementwise/elementwise.h"
#include "ops/normalization/softmax.h"
#include "ops/op.h"
#include "ops/reduction/ranking_description.h"
#include "ops/reduction/reducer.h"

namespace onnxlet {
namespace {

template <class T>
void find(const Tensor& x, const Tensor& extremes, AxisSplit split, bool from_end, int64_t* found) {
  const auto* wanted = reinterpret_cast<const T*>(extremes.raw());
  for (size_t i = 0; i < extremes.size(); ++i) {
    const T* line = reinterpret_cast<const T*>(x.raw()) +
                    i / split.inner * split.length * split.inner + i % split.inner;
    size_t at = from_end ? split.length - 1 : 0;
    for (size_t left = split.length; left > 1; --left, at += from_end ? -1 : 1) {
      const T element = line[at * split.inner];
      // NOLINTNEXTLINE(misc-redundant-expression): a test for NaN that integers can take too
      if (element == wanted[i] || element != element) break;
    }
    found[i] = at;
  }
}

// The position of the extreme element along the axes from `first` up to `last`, taken as one.
void find_extremes(const RunCall& call, Reduction reduction, size_t first, size_t last,
                   bool from_end, int64_t* found) {
  const Tensor x = call.converted(call.input(0), working_type(call.type(0)));
  const Tensor extremes = reduced(call, reduction, x, axis_range(first, last));
  const auto search = x.type() == DType::Float32   ? find<float>
                      : x.type() == DType::Float64 ? find<double>
                                                   : find<int64_t>;
  search(x, extremes, split_at(x.shape(), first, last), from_end, found);
}

class ArgExtreme final : public RankingDescription {
 public:
  ArgExtreme(NodeReader& node, Reduction reduction)
      : RankingDescription(node.integer("axis", 0)), keeps_dims_(node.flag("keepdims", true)) {
    takes_largest_ = reduction == Reduction::Max;
    takes_last_ = node.opset() >= 12 && node.flag("select_last_index");
  }

  void reshape(ReshapeCall& call) override {
    const Shape& x = call.shape(0);
    // As in PyTorch, a scalar has an axis 0.
    first_ = resolve_axis(axis_, std::max<size_t>(x.size(), 1));
    const Shape shape = reduced_shape(x, axis_range(first_, first_ + 1), keeps_dims_);
    require(x.count() > 0 || shape.count() == 0, "axis {} has no elements to choose from", axis_);
    call.declare(0, DType::Int64, shape);
  }

  void run(RunCall& call) override {
    find_extremes(call, takes_largest_ ? Reduction::Max : Reduction::Min, first_, first_ + 1,
                  takes_last_, call.output().data<int64_t>());
  }

 private:
  bool keeps_dims_;
  size_t first_ = 0;  // the axis, counted from the front
};

class Hardmax final : public Op {
 public:
  explicit Hardmax(NodeReader& node) : axes_(node) {}

  void reshape(ReshapeCall& call) override {
    axes_.resolve(call.shape(0).size());
    call.declare(0, call.type(0), call.shape(0));
  }

  void run(RunCall& call) override {
    Tensor& y = call.output();
    const auto [outer, length, inner] = split_at(y.shape(), axes_.first, axes_.last);
    const Buffer buffer = call.workspace().borrow(byte_size(DType::Int64, outer * inner));
    auto* found = buffer.data<int64_t>();
    find_extremes(call, Reduction::Max, axes_.first, axes_.last, false, found);
    std::memset(y.raw(), 0, y.bytes());
    for (size_t i = 0; i < outer * inner; ++i) {
      const size_t position = i / inner * length + static_cast<size_t>(found[i]);
      store_int(y.type(), y.raw(), position * inner + i % inner, 1);
    }
  }

 private:
  SoftmaxAxes axes_;
};

constexpr OpRow kRows[] = {
    {"ArgMax", {1}, {1, 1}, kNumbers, make<ArgExtreme, Reduction::Max>, kLinearTime},
    {"ArgMin", {1}, {1, 1}, kNumbers, make<ArgExtreme, Reduction::Min>, kLinearTime},
    {"Hardmax", {1}, {1, 1}, kFloats, make<Hardmax>, kKeepsShape | kLinearTime},
};

}  // namespace

OpRows arg_max_ops() { return kRows; }

}  // namespace onnxlet
