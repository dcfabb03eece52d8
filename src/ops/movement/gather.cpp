// Gather, GatherElements, GatherND, and the two that work out what to gather: Compress and
// ReverseSequence.
#include "kernels/movement/gather.h"

#include <algorithm>

#include "ops/movement/axis_op.h"
#include "ops/movement/indices.h"
#include "ops/op.h"

namespace onnxlet {
namespace {

// Picks from the axes of input 0 from `first` up to `last`, taken as one.
void gather_between(RunCall& call, size_t first, size_t last, Picks picks) {
  const Tensor& data = call.input(0);
  const Shape& shape = data.shape();
  gather_slices(shape.count(0, first), shape.count(first, last),
                shape.count(last) * size_of(data.type()), picks, data.raw(), call.output().raw(),
                call.workspace());
}

class Gather final : public AxisOp {
 public:
  explicit Gather(NodeReader& node) : AxisOp(node.integer("axis", 0)) {}

  void reshape(ReshapeCall& call) override {
    call.require_type(1, kIndexTypes);
    call.declare(0, call.type(0), gathered(call.shape(0), call.shape(1)));
  }

  void infer(InferCall& call) const override {
    const Dims data = call.dims(0);
    const Dims indices = call.dims(1);
    call.declare(0, call.type(0), data && indices ? gathered(*data, *indices) : Dims());
  }

  void run(RunCall& call) override {
    const size_t axis = resolve_axis(axis_, call.input(0).rank());
    const Tensor places = tuple_places(call, call.input(1), {call.shape(0)[axis]});
    gather_between(call, axis, axis + 1, places.elements<int32_t>());
  }

 private:
  Shape gathered(const Shape& data, const Shape& indices) const {
    const size_t axis = resolve_axis(axis_, data.size());
    Shape shape = data.slice(0, axis);
    shape.append(indices);
    shape.append(data.slice(axis + 1));
    return shape;
  }
};

class GatherElements final : public AxisOp {
 public:
  explicit GatherElements(NodeReader& node) : AxisOp(node.integer("axis", 0)) {}

  void reshape(ReshapeCall& call) override {
    call.require_type(1, kIndexTypes);
    require_element_indices(call.shape(1), call.shape(0),
                            resolve_axis(axis_, call.shape(0).size()));
    call.declare(0, call.type(0), call.shape(1));
  }

  void infer(InferCall& call) const override { call.declare(0, call.type(0), call.dims(1)); }

  void run(RunCall& call) override {
    const Shape& data = call.shape(0);
    const Tensor places =
        element_places(call, call.input(1), data, resolve_axis(axis_, data.size()));
    gather_between(call, 0, data.size(), places.elements<int32_t>());
  }
};

// Its axis is the first that is indexed, after those of the batch.
class GatherND final : public AxisOp {
 public:
  explicit GatherND(NodeReader& node)
      : AxisOp(node.opset() < 12 ? 0 : node.integer("batch_dims", 0)) {
    require(axis_ >= 0 && axis_ < int64_t{kMaxRank}, "batch_dims {} is out of range", axis_);
  }

  void reshape(ReshapeCall& call) override {
    call.require_type(1, kIndexTypes);
    call.declare(0, call.type(0), indexed_slices_shape(call.shape(1), call.shape(0), batch_rank()));
  }

  void infer(InferCall& call) const override {
    const int64_t depth = call.dim(1, -1);
    const int64_t indexed = depth + axis_;
    Dims dims;
    if (depth >= 0 && indexed <= call.rank(0)) {
      dims = call.dims(1)->slice(0, call.rank(1) - 1);
      dims->append(call.dims(0)->slice(indexed));
    }
    call.declare(0, call.type(0), dims);
  }

  void run(RunCall& call) override {
    const size_t last = batch_rank() + call.input(1).dim(-1);
    const Shape dims = call.shape(0).slice(batch_rank(), last);
    Tensor places = tuple_places(call, call.input(1), dims);
    const std::span picks = places.elements<int32_t>();
    const size_t per_batch = picks.size() / call.shape(0).count(0, batch_rank());
    const size_t batch_stride = dims.count();
    for (size_t i = per_batch; i < picks.size(); ++i) {
      picks[i] += static_cast<int32_t>(i / per_batch * batch_stride);
    }
    gather_between(call, 0, last, picks);
  }

 private:
  size_t batch_rank() const { return static_cast<size_t>(axis_); }
};

class Compress final : public Op {
 public:
  explicit Compress(NodeReader& node)
      : has_axis_(node.has("axis")), axis_(node.integer("axis", 0)) {}

  void reshape(ReshapeCall& call) override {
    call.require_type(1, kBool);
    call.require_rank(1, 1);
  }

  void run(RunCall& call) override {
    const Tensor& data = call.input(0);
    const size_t axis = has_axis_ ? resolve_axis(axis_, data.rank()) : 0;
    Shape shape = has_axis_ ? data.shape() : Shape{static_cast<int64_t>(data.size())};
    const std::span condition = call.input(1).elements<bool>();
    Tensor places = call.temporary(DType::Int32, call.shape(1));
    int32_t* picks = places.data<int32_t>();
    size_t count = 0;
    for (size_t i = 0; i < std::min<int64_t>(condition.size(), shape[axis]); ++i) {
      if (condition[i]) picks[count++] = static_cast<int32_t>(i);
    }
    shape[axis] = static_cast<int64_t>(count);
    call.allocate(0, data.type(), shape);
    gather_between(call, axis, has_axis_ ? axis + 1 : data.rank(), {picks, count});
  }

 private:
  bool has_axis_;
  int64_t axis_;
};

// Its axis is that of time.
class ReverseSequence final : public AxisOp {
 public:
  explicit ReverseSequence(NodeReader& node) : AxisOp(node.integer("time_axis", 0)) {
    const int64_t batch = node.integer("batch_axis", 1);
    require((batch == 0 || batch == 1) && axis_ == 1 - batch,
            "batch_axis is {} and time_axis is {}, but one must be 0 and the other 1", batch,
            axis_);
  }

  void reshape(ReshapeCall& call) override {
    const Shape& shape = call.shape(0);
    require(shape.size() >= 2, "shape {} lacks a batch or time axis", shape);
    call.require_type(1, types(DType::Int64));
    call.require_shape(1, {shape[1 - axis_]});
    call.declare(0, call.type(0), shape);
  }

  void run(RunCall& call) override {
    const Shape plane = call.shape(0).slice(0, 2);
    const Shape strides = plane.strides();
    Tensor places = call.temporary(DType::Int32, plane);
    int32_t* picks = places.data<int32_t>();
    const int64_t steps = plane[axis_];
    int64_t first = 0;
    for (const int64_t length : call.input(1).elements<int64_t>()) {
      require(length >= 0 && length <= steps, "a sequence length is {}, but must be from 0 to {}",
              length, steps);
      for (int64_t step = 0; step < steps; ++step) {
        const int64_t source = step < length ? length - 1 - step : step;
        picks[first + step * strides[axis_]] =
            static_cast<int32_t>(first + source * strides[axis_]);
      }
      first += strides[1 - axis_];
    }
    gather_between(call, 0, 2, {picks, places.size()});
  }
};

constexpr OpRow kRows[] = {
    {"Compress", {9}, {2, 2}, kAnyType, make<Compress>, kPackedAsBytes},
    {"Gather", {1}, {2, 2}, kAnyType, make<Gather>, kPackedAsBytes | kMovesData | kPicks},
    {"GatherElements", {11}, {2, 2}, kAnyType, make<GatherElements>, kPackedAsBytes | kMovesData},
    {"GatherND", {11}, {2, 2}, kAnyType, make<GatherND>, kPackedAsBytes | kMovesData},
    {"ReverseSequence",
     {10},
     {2, 2},
     kAnyType,
     make<ReverseSequence>,
     kPackedAsBytes | kKeepsShape | kLinearTime},
};

}  // namespace

OpRows gather_ops() { return kRows; }

}  // namespace onnxlet
