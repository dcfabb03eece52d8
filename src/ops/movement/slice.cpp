// Slice, and the two that repeat their input: Expand and Tile.
#include <algorithm>

#include "ops/movement/indices.h"
#include "ops/movement/strided_op.h"

namespace onnxlet {
namespace {

class Slice final : public StridedOp {
 public:
  explicit Slice(NodeReader& node) {
    if (node.opset() >= 10) return;
    for (const char* name : {"starts", "ends"}) {
      require(node.has(name), "attribute \"{}\" is missing", name);
    }
    starts_ = Shape(node.integers("starts"));
    ends_ = Shape(node.integers("ends"));
    axes_ = Shape(node.integers("axes"));
  }

  void reshape(ReshapeCall& call) override {
    if (call.has(1)) starts_ = axis_list_input(call, 1);
    if (call.has(2)) ends_ = axis_list_input(call, 2);
    if (call.has(3)) axes_ = axis_list_input(call, 3);
    const size_t count = starts_.size();
    Shape steps = call.has(4) ? axis_list_input(call, 4) : Shape();
    if (steps.empty()) steps = Shape::filled(count, 1);
    Shape shape = call.shape(0);
    const Shape axes = axes_or_first(axes_, count, shape.size());
    require(ends_.size() == count && axes.size() == count && steps.size() == count,
            "starts {}, ends {}, axes {} and steps {} must have the same length", starts_, ends_,
            axes, steps);

    Shape strides = shape.strides();
    int64_t first = 0;
    for (size_t i = 0; i < count; ++i) {
      require(steps[i] != 0, "steps is {}, but none may be 0", steps);
      const int64_t dim = shape[axes[i]];
      if (dim == 0) continue;
      // A longer step picks the same one element, and this one cannot overflow.
      const int64_t step = std::clamp(steps[i], -dim, dim);
      const int64_t backwards = step < 0 ? 1 : 0;
      const auto clamped = [&](int64_t index, int64_t least) {
        return std::clamp(index < 0 ? index + dim : index, least, dim - backwards);
      };
      const int64_t start = clamped(starts_[i], 0);
      // Exporters write the largest integer for an open end, whichever way the slice goes.
      const bool is_open = step < 0 && (ends_[i] == INT32_MAX || ends_[i] == INT64_MAX);
      const int64_t span = (is_open ? -1 : clamped(ends_[i], -backwards)) - start;
      shape[axes[i]] = std::max<int64_t>((span + step + (step < 0 ? 1 : -1)) / step, 0);
      first += start * strides[axes[i]];
      strides[axes[i]] *= step;
    }
    declare(call, shape, shape, strides, first);
  }

  void infer(InferCall& call) const override {
    Dims dims = call.dims(0);
    call.declare(0, call.type(0), dims ? sliced(call, *dims) : dims);
  }

 private:
  Shape sliced(const InferCall& call, Shape dims) const {
    const Dims starts = call.numbers(1, starts_);
    const Dims ends = call.numbers(2, ends_);
    const Dims named = call.numbers(3, axes_);
    const Dims steps = call.numbers(4);
    if (!named) return unknown_dims(dims.size());
    const int64_t count = starts ? starts->size() : call.count(1);
    const Shape axes = axes_or_first(*named, count < 0 ? dims.size() : count, dims.size());
    const bool is_known = starts && ends && steps && starts->size() == axes.size() &&
                          ends->size() == axes.size() &&
                          (steps->empty() || *steps == Shape::filled(axes.size(), 1));
    for (size_t i = 0; i < axes.size(); ++i) {
      int64_t& dim = dims[axes[i]];
      if (is_known && dim >= 0) {
        const auto [first, last] = clamped_interval((*starts)[i], (*ends)[i], dim);
        dim = last - first;
      } else if (!is_known || (*starts)[i] != 0 || (*ends)[i] < kMaxElements) {
        dim = kUnknownDim;
      }
    }
    return dims;
  }

  Shape starts_;
  Shape ends_;
  Shape axes_;
};

class Expand final : public StridedOp {
 public:
  explicit Expand(NodeReader& /*node*/) {}

  void reshape(ReshapeCall& call) override {
    const Shape shape = broadcast(call.shape(0), Shape(flat_input(call, 1)));
    declare(call, shape, shape, broadcast_strides(call.shape(0), shape));
  }

  void infer(InferCall& call) const override {
    const Dims dims = call.dims(0);
    const Dims sizes = call.sizes(1);
    call.declare(0, call.type(0), dims && sizes ? broadcast_dims(*dims, *sizes) : Dims());
  }
};

class Tile final : public StridedOp {
 public:
  explicit Tile(NodeReader& /*node*/) {}

  void reshape(ReshapeCall& call) override {
    const Shape& input = call.shape(0);
    Shape repeats = Shape::filled(input.size(), 1);
    if (call.has(2)) {  // opset 1 repeats along one axis
      repeats[resolve_axis(to_int(call.input(2)), input.size())] = to_int(call.input(1));
    } else {
      repeats = axis_list_input(call, 1);
    }
    require(repeats.size() == input.size(), "repeats is {}, but the input has rank {}", repeats,
            input.size());
    Shape shape;
    Shape box;
    Shape strides;
    for (size_t i = 0; i < input.size(); ++i) {
      require(repeats[i] >= 0, "repeats is {}, but none may be negative", repeats);
      shape.push_back(checked_mul(input[i], repeats[i]));
      if (repeats[i] != 1) {
        box.push_back(repeats[i]);
        strides.push_back(0);
      }
      if (input[i] != 1) {
        box.push_back(input[i]);
        strides.push_back(static_cast<int64_t>(input.count(i + 1)));
      }
    }
    declare(call, shape, box, strides);
  }

  void infer(InferCall& call) const override {
    Dims dims = call.dims(0);
    const Dims repeats = call.input_count() == 2 ? call.values(1) : Dims();
    for (size_t axis = 0; dims && axis < dims->size(); ++axis) {
      const int64_t times = repeats && repeats->size() == dims->size() ? (*repeats)[axis] : -1;
      int64_t& dim = (*dims)[axis];
      if (times != 1)
        dim = dim >= 0 && times >= 0 && times <= kMaxElements ? dim * times : kUnknownDim;
    }
    call.declare(0, call.type(0), dims);
  }
};

constexpr OpRow kRows[] = {
    {"Expand", {8}, {2, 2}, kAnyType, make<Expand>, kPackedAsBytes | kMovesData | kShapedByValues},
    {"Slice",
     {1, 9},
     {1, 1},
     kAnyType,
     make<Slice>,
     kPackedAsBytes | kMovesData | kShapedByValues | kPicks},
    {"Slice",
     {10},
     {3, 5},
     kAnyType,
     make<Slice>,
     kPackedAsBytes | kMovesData | kShapedByValues | kPicks},
    {"Tile", {1, 5}, {3, 3}, kAnyType, make<Tile>, kPackedAsBytes | kMovesData | kShapedByValues},
    {"Tile", {6}, {2, 2}, kAnyType, make<Tile>, kPackedAsBytes | kMovesData | kShapedByValues},
};

}  // namespace

OpRows slice_ops() { return kRows; }

}  // namespace onnxlet
