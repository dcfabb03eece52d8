// Shape and Size, and the operators that only change a shape: Reshape, Flatten, Squeeze, Unsqueeze.
#include <algorithm>

#include "core/axes.h"
#include "core/elements.h"
#include "ops/movement/indices.h"
#include "ops/op.h"

namespace onnxlet {
namespace {

class ShapeOf final : public Op {
 public:
  explicit ShapeOf(NodeReader& node) {
    if (node.opset() < 15) return;
    start_ = node.integer("start", 0);
    end_ = node.integer("end", kMaxRank);
  }

  void reshape(ReshapeCall& call) override {
    const auto [first, last] = clamped_interval(start_, end_, std::ssize(call.shape(0)));
    dims_ = call.shape(0).slice(first, last);
    call.declare(0, DType::Int64, {std::ssize(dims_)});
  }

  void infer(InferCall& call) const override {
    const auto [first, last] = clamped_interval(start_, end_, std::max(call.rank(0), 0));
    call.declare(0, DType::Int64, Shape{call.rank(0) < 0 ? kUnknownDim : last - first});
  }

  void run(RunCall& call) override {
    int64_t* next = call.output().data<int64_t>();
    for (const int64_t dim : dims_) *next++ = dim;
  }

 private:
  int64_t start_ = 0;
  int64_t end_ = kMaxRank;
  Shape dims_;
};

class Size final : public Op {
 public:
  explicit Size(NodeReader& /*node*/) {}

  void reshape(ReshapeCall& call) override { call.declare(0, DType::Int64, {}); }

  void infer(InferCall& call) const override { call.declare(0, DType::Int64, Shape()); }

  void run(RunCall& call) override {
    *call.output().data<int64_t>() = static_cast<int64_t>(call.input(0).size());
  }
};

// The size that, with the rest of `to`, holds as many elements as `from`.
int64_t remaining_dim(Shape from, const Shape& to) {
  int64_t taken = 1;
  for (const int64_t dim : to) {
    if (dim >= 0) {
      taken = checked_mul(taken, dim);
      continue;
    }
    int64_t* same = std::ranges::find(from, dim);
    if (same == from.end()) return kUnknownDim;
    *same = 1;
  }
  int64_t count = 1;
  int64_t symbol = 1;
  for (const int64_t dim : from) {
    if (dim >= 0) count = checked_mul(count, dim);
    if (dim < 0) symbol = symbol == 1 ? dim : kUnknownDim;
  }
  if (taken == 0) return kUnknownDim;
  if (symbol != 1) return count == taken ? symbol : kUnknownDim;
  return count % taken == 0 ? count / taken : kUnknownDim;
}

class Reshape final : public Op {
 public:
  explicit Reshape(NodeReader& node) : allows_zero_(node.opset() >= 14 && node.flag("allowzero")) {
    if (node.opset() < 5) wanted_ = Shape(node.integers("shape"));
  }

  void reshape(ReshapeCall& call) override {
    if (call.has(1)) wanted_ = axis_list_input(call, 1);
    const Shape& input = call.shape(0);
    Shape shape = wanted_;
    int64_t* open = nullptr;
    for (size_t i = 0; i < shape.size(); ++i) {
      if (shape[i] == 0 && !allows_zero_) {
        require(i < input.size(), "shape {} copies dimension {}, which {} lacks", wanted_, i,
                input);
        shape[i] = input[i];
      } else if (shape[i] == -1) {
        require(!open, "shape {} may have only one -1", wanted_);
        open = &shape[i];
        *open = 1;
      }
    }
    if (open) *open = open_dimension(input, shape);
    call.declare_view(shape);
  }

  void infer(InferCall& call) const override {
    const Dims target = call.values(1);
    call.declare(0, call.type(0), target ? reshaped(call, *target) : target);
  }

 private:
  Dims reshaped(const InferCall& call, Shape target) const {
    int64_t* open = nullptr;
    for (int axis = 0; axis < target.size(); ++axis) {
      int64_t& dim = target[axis];
      const int64_t same_axis = call.dim(0, axis);
      if (dim == -1 && !open) {
        open = &dim;
      } else if (dim < 0 && is_number(dim)) {
        return {};
      } else if (dim == 0 && !allows_zero_) {
        dim = same_axis;
      } else if (dim == kAnyInteger || (dim < 0 && !allows_zero_ && dim != same_axis)) {
        dim = kUnknownDim;  // a symbol may be 0 in a run, and then means the input's size
      }
    }
    if (const Dims input = call.dims(0); input && open) {
      *open = 1;
      *open = remaining_dim(*input, target);
    }
    return target;
  }

  int64_t open_dimension(Shape input, Shape known) const {
    // An empty batch that is kept leaves the other axes to decide.
    for (int64_t& dim : known) {
      int64_t* same = std::ranges::find(input, 0);
      if (dim == 0 && same != input.end()) dim = *same = 1;
    }
    const size_t count = known.count();
    require(count > 0 && input.count() % count == 0, "shape {} cannot hold the elements of {}",
            wanted_, input);
    return static_cast<int64_t>(input.count() / count);
  }

  bool allows_zero_;
  Shape wanted_;
};

class Flatten final : public Op {
 public:
  explicit Flatten(NodeReader& node) : axis_(node.integer("axis", 1)) {}

  void reshape(ReshapeCall& call) override {
    const Shape& input = call.shape(0);
    const size_t axis = cut_for(input);
    call.declare_view(
        {static_cast<int64_t>(input.count(0, axis)), static_cast<int64_t>(input.count(axis))});
  }

  void infer(InferCall& call) const override {
    Shape dims = unknown_dims(2);
    if (const Dims input = call.dims(0)) {
      const size_t axis = cut_for(*input);
      dims = {remaining_dim(input->slice(0, axis), {}), remaining_dim(input->slice(axis), {})};
    }
    call.declare(0, call.type(0), dims);
  }

 private:
  size_t cut_for(const Shape& input) const {
    return axis_ == std::ssize(input) ? input.size() : resolve_axis(axis_, input.size());
  }

  int64_t axis_;
};

class Squeeze final : public Op {
 public:
  explicit Squeeze(NodeReader& node) {
    if (node.opset() < 13) axes_ = Shape(node.integers("axes"));
  }

  void reshape(ReshapeCall& call) override {
    if (call.has(1)) axes_ = axis_list_input(call, 1);
    const Shape& input = call.shape(0);
    AxisSet axes = axis_set(axes_, input.size());
    for (size_t i = 0; i < input.size(); ++i) {
      if (axes_.empty() && input[i] == 1) axes |= axis_range(i, i + 1);
      require(!has_axis(axes, i) || input[i] == 1, "axis {} has length {}, but must have length 1",
              i, input[i]);
    }
    call.declare_view(reduced_shape(input, axes, false));
  }

  void infer(InferCall& call) const override {
    call.declare(0, call.type(0), reduced_dims(call, axes_, false));
  }

 private:
  Shape axes_;
};

class Unsqueeze final : public Op {
 public:
  explicit Unsqueeze(NodeReader& node) {
    if (node.opset() >= 13) return;
    require(node.has("axes"), "attribute \"{}\" is missing", "axes");
    axes_ = Shape(node.integers("axes"));
  }

  void reshape(ReshapeCall& call) override {
    if (call.has(1)) axes_ = axis_list_input(call, 1);
    call.declare_view(widened(call.shape(0), axes_));
  }

  void infer(InferCall& call) const override {
    const Dims dims = call.dims(0);
    // PyTorch's dynamo exporter may give one axis as a scalar.
    const bool is_scalar = call.rank(1) == 0 && call.known(1);
    const Dims axes = is_scalar ? Shape{to_int(*call.known(1))} : call.numbers(1, axes_);
    call.declare(0, call.type(0), dims && axes ? widened(*dims, *axes) : Dims());
  }

 private:
  static Shape widened(Shape shape, const Shape& listed) {
    const size_t rank = shape.size() + listed.size();
    const Shape axes = resolve_axes(listed, rank);
    for (size_t i = 0; i < rank; ++i) {
      if (std::ranges::count(axes, i) > 0) shape.insert(i, 1);
    }
    return shape;
  }

  Shape axes_;
};

constexpr OpRow kRows[] = {
    {"Flatten", {1}, {1, 1}, kAnyType, make<Flatten>, kMovesData},
    {"Reshape", {1, 4}, {1, 1}, kAnyType, make<Reshape>, kMovesData | kShapedByValues},
    {"Reshape", {5}, {2, 2}, kAnyType, make<Reshape>, kMovesData | kShapedByValues},
    {"Shape", {1}, {1, 1}, kAnyType, make<ShapeOf>, kReadsShape},
    {"Size", {1}, {1, 1}, kAnyType, make<Size>, kReadsShape},
    {"Squeeze", {1, 12}, {1, 1}, kAnyType, make<Squeeze>, kMovesData | kShapedByValues},
    {"Squeeze", {13}, {1, 2}, kAnyType, make<Squeeze>, kMovesData | kShapedByValues},
    {"Unsqueeze", {1, 12}, {1, 1}, kAnyType, make<Unsqueeze>, kMovesData | kShapedByValues},
    {"Unsqueeze", {13}, {2, 2}, kAnyType, make<Unsqueeze>, kMovesData | kShapedByValues},
};

}  // namespace

OpRows shape_ops() { return kRows; }

}  // namespace onnxlet
