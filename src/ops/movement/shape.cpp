// Shape and Size, and the operators that only change a shape: Reshape, Flatten, Squeeze, Unsqueeze.
#include <algorithm>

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
    const int64_t rank = std::ssize(call.shape(0));
    const auto clamped = [rank](int64_t axis) {
      return static_cast<size_t>(std::clamp<int64_t>(axis < 0 ? axis + rank : axis, 0, rank));
    };
    dims_ = call.shape(0).slice(clamped(start_), clamped(end_));
    call.declare(0, DType::Int64, {std::ssize(dims_)});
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

  void run(RunCall& call) override {
    *call.output().data<int64_t>() = static_cast<int64_t>(call.input(0).size());
  }
};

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

 private:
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
    const size_t axis =
        axis_ == std::ssize(input) ? input.size() : resolve_axis(axis_, input.size());
    call.declare_view(
        {static_cast<int64_t>(input.count(0, axis)), static_cast<int64_t>(input.count(axis))});
  }

 private:
  int64_t axis_;
};

bool contains(const Shape& axes, size_t axis) {
  for (const int64_t listed : axes) {
    if (listed == static_cast<int64_t>(axis)) return true;
  }
  return false;
}

class Squeeze final : public Op {
 public:
  explicit Squeeze(NodeReader& node) {
    if (node.opset() < 13) axes_ = Shape(node.integers("axes"));
  }

  void reshape(ReshapeCall& call) override {
    if (call.has(1)) axes_ = axis_list_input(call, 1);
    const Shape& input = call.shape(0);
    Shape axes;
    for (const int64_t axis : axes_) axes.push_back(resolve_axis(axis, input.size()));
    Shape shape;
    for (size_t i = 0; i < input.size(); ++i) {
      if (axes.empty() ? input[i] == 1 : contains(axes, i)) {
        require(input[i] == 1, "axis {} has length {}, but must have length 1", i, input[i]);
      } else {
        shape.push_back(input[i]);
      }
    }
    call.declare_view(shape);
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
    Shape shape = call.shape(0);
    const size_t rank = shape.size() + axes_.size();
    const Shape axes = resolve_axes(axes_, rank);
    for (size_t i = 0; i < rank; ++i) {
      if (contains(axes, i)) shape.insert(i, 1);
    }
    call.declare_view(shape);
  }

 private:
  Shape axes_;
};

constexpr OpRow kRows[] = {
    {"Flatten", {1}, {1, 1}, kAnyType, make<Flatten>},
    {"Reshape", {1, 4}, {1, 1}, kAnyType, make<Reshape>},
    {"Reshape", {5}, {2, 2}, kAnyType, make<Reshape>},
    {"Shape", {1}, {1, 1}, kAnyType, make<ShapeOf>},
    {"Size", {1}, {1, 1}, kAnyType, make<Size>},
    {"Squeeze", {1, 12}, {1, 1}, kAnyType, make<Squeeze>},
    {"Squeeze", {13}, {1, 2}, kAnyType, make<Squeeze>},
    {"Unsqueeze", {1, 12}, {1, 1}, kAnyType, make<Unsqueeze>},
    {"Unsqueeze", {13}, {2, 2}, kAnyType, make<Unsqueeze>},
};

}  // namespace

OpRows shape_ops() { return kRows; }

}  // namespace onnxlet
