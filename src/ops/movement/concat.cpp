// Concat and Split.
#include <algorithm>

#include "kernels/movement/strided_copy.h"
#include "ops/attention/key_value_cache.h"
#include "ops/movement/axis_op.h"
#include "ops/movement/indices.h"
#include "ops/op.h"

namespace onnxlet {
namespace {

bool differ_only_along(size_t axis, Shape a, const Shape& b) {
  a[axis] = b[axis];
  return a == b;
}

// A part without length adds nothing, so its other sizes need not fit. Clients feed such a one for
// an empty key-value cache.
Shape joined(Shape a, const Shape& b, size_t axis) {
  require(a.size() == b.size() && (a[axis] == 0 || b[axis] == 0 || differ_only_along(axis, a, b)),
          "shapes {} and {} may differ only along axis {}", a, b, axis);
  if (a[axis] == 0 && b[axis] > 0) return b;
  a[axis] += b[axis];
  return a;
}

// So the other sizes are those of a part that is sure to have length, or else those on which all
// parts agree.
Dims joined_dims(const InferCall& call, int64_t given_axis, size_t rank) {
  const size_t along = resolve_axis(given_axis, rank);
  Shape sure = unknown_dims(rank);
  Shape agreed = call.dims(0).value_or(sure);
  int64_t length = 0;
  for (size_t i = 0; i < call.input_count(); ++i) {
    const Shape part = call.dims(i).value_or(unknown_dims(rank));
    if (part.size() != rank) return {};
    length = length >= 0 && part[along] >= 0 ? length + part[along] : kUnknownDim;
    for (size_t axis = 0; axis < rank; ++axis) {
      if (part[axis] != agreed[axis]) agreed[axis] = kUnknownDim;
      const bool tells_more = sure[axis] == kUnknownDim || (sure[axis] < 0 && part[axis] >= 0);
      if (part[along] > 0 && tells_more) sure[axis] = part[axis];
    }
  }
  for (size_t axis = 0; axis < rank; ++axis) {
    if (sure[axis] == kUnknownDim) sure[axis] = agreed[axis];
  }
  sure[along] = length;
  return sure;
}

// Whether only convolutions read the result, which can gather their bands from its parts.
bool feeds_convolutions(const Node& node) {
  const auto is_convolved = [](Reader reader) {
    return reader.input == 0 && reader.node->is("onnxlet.Conv") &&
           reader.node->layout == Layout::ChannelsLast;
  };
  const Edge* output = node.output();
  return output && output->ports.empty() && std::ranges::all_of(output->readers, is_convolved);
}

// The whole and its parts are matrices with one row for each index of the axes before `axis`.
class Concat final : public AxisOp {
 public:
  explicit Concat(NodeReader& node)
      : AxisOp(node.opset() < 4 ? node.integer("axis", 1) : node.integer("axis")),
        feeds_convolutions_(node.has_constants() && feeds_convolutions(node.node())),
        joins_cache_(joins_cache(node.node())) {}

  void reshape(ReshapeCall& call) override {
    call.require_same_type(0, 1);
    Shape shape = call.shape(0);
    const size_t axis = resolve_axis(axis_, shape.size());
    for (size_t i = 1; i < call.input_count(); ++i) shape = joined(shape, call.shape(i), axis);
    whole_ = Tensor(call.type(0), shape, Buffer());
    stays_in_parts_ = feeds_convolutions_ && shape != call.shape(0) && axis + 1 == shape.size() &&
                      whole_.type() == DType::Float32 &&
                      whole_.size() >= BufferPool::kLargeBytes / sizeof(float);
    if (!stays_in_parts_) call.declare(0, call.type(0), shape);
    if (shape == call.shape(0)) call.declare_view(shape);
    may_grow_ = joins_cache_ && shape.size() == 4 && axis == 2 &&
                is_in(call.type(0), kHalves | types(DType::Float32)) &&
                differ_only_along(axis, call.shape(0), call.shape(1));
    rows_ = shape.count(0, axis);
  }

  void infer(InferCall& call) const override {
    int rank = -1;
    for (size_t i = 0; i < call.input_count(); ++i) rank = std::max(rank, call.rank(i));
    call.declare(0, call.shared_type(), rank < 0 ? Dims() : joined_dims(call, axis_, rank));
  }

  void run(RunCall& call) override {
    if (may_grow_ && call.value(0).is_resident()) {
      Tensor present;
      update_cache(call, {0, 0, call.type(0), call.output().dim(2)},
                   call.converted(call.input(1), DType::Float32), HeadLayout(call.shape(1), 0),
                   present);
      return;
    }
    if (stays_in_parts_) {
      std::vector<Tensor> parts;
      for (size_t i = 0; i < call.input_count(); ++i) {
        if (call.input(i).size() > 0) parts.push_back(call.input(i));
      }
      call.set_output(0, Value::joined(whole_, std::move(parts)));
      return;
    }
    std::byte* target = call.output().raw();
    const size_t pitch = call.output().bytes() / rows_;
    for (size_t i = 0; i < call.input_count(); ++i) {
      const size_t bytes = call.input(i).bytes() / rows_;
      copy_rows(rows_, bytes, call.input(i).raw(), bytes, target, pitch, call.workspace());
      target += bytes;
    }
  }

  const char* kernel() const override { return stays_in_parts_ ? "with its reader" : ""; }

 private:
  bool feeds_convolutions_;
  bool joins_cache_;
  bool may_grow_ = false;
  bool stays_in_parts_ = false;
  Tensor whole_;  // a placeholder
  size_t rows_ = 0;
};

class Split final : public AxisOp {
 public:
  explicit Split(NodeReader& node)
      : AxisOp(node.integer("axis", 0)),
        may_end_short_(node.opset() >= 18 && node.has("num_outputs")) {
    if (node.opset() < 13) {
      const Ints lengths = node.integers("split");
      lengths_.assign(lengths.data(), lengths.data() + lengths.size());
    }
    if (!may_end_short_) return;
    const int64_t count = node.integer("num_outputs");
    require(count == static_cast<int64_t>(node.output_count()),
            "num_outputs is {}, but the node has {} outputs", count, node.output_count());
    require(!node.has_input(1), "split and num_outputs may not both be given");
  }

  void reshape(ReshapeCall& call) override {
    if (call.has(1)) {
      // At opset 1 the lengths have the type of the data.
      lengths_ = call.type(1) == call.type(0) ? to_ints(converted(call.input(1), DType::Int64))
                                              : list_input(call, 1);
    }
    Shape shape = call.shape(0);
    const size_t axis = resolve_axis(axis_, shape.size());
    const int64_t whole = shape[axis];
    const auto count = static_cast<int64_t>(call.output_count());
    require(lengths_.empty() ? may_end_short_ || whole % count == 0 : std::ssize(lengths_) == count,
            "an axis of length {} cannot be split into {} outputs by the lengths {}", whole, count,
            lengths_);
    int64_t left = whole;
    for (size_t i = 0; i < call.output_count(); ++i) {
      shape[axis] = lengths_.empty() ? std::min((whole + count - 1) / count, left) : lengths_[i];
      require(shape[axis] >= 0 && shape[axis] <= left &&
                  (shape[axis] == left || i + 1 < call.output_count()),
              "the lengths {} do not add up to {}, that of the axis", lengths_, whole);
      left -= shape[axis];
      call.declare(i, call.type(0), shape);
    }
    if (count == 1) call.declare_view(shape);
    rows_ = shape.count(0, axis);
  }

  void infer(InferCall& call) const override {
    const auto count = static_cast<int64_t>(call.output_count());
    const Dims lengths = lengths_.size() <= kMaxRank ? call.numbers(1, Shape(lengths_)) : Dims();
    for (size_t i = 0; i < call.output_count(); ++i) {
      Dims dims = call.dims(0);
      if (dims) {
        int64_t& dim = (*dims)[resolve_axis(axis_, dims->size())];
        const bool is_even = lengths && lengths->empty() && dim >= 0 && dim % count == 0;
        dim = is_even ? dim / count : kUnknownDim;
        if (lengths && lengths->size() == count) dim = std::max((*lengths)[i], kUnknownDim);
      }
      call.declare(i, call.type(0), dims);
    }
  }

  void run(RunCall& call) override {
    const std::byte* source = call.input(0).raw();
    const size_t pitch = call.input(0).bytes() / rows_;
    for (size_t i = 0; i < call.output_count(); ++i) {
      const size_t bytes = call.output(i).bytes() / rows_;
      copy_rows(rows_, bytes, source, pitch, call.output(i).raw(), bytes, call.workspace());
      source += bytes;
    }
  }

 private:
  bool may_end_short_;
  std::vector<int64_t> lengths_;
  size_t rows_ = 0;
};

constexpr OpRow kRows[] = {
    {"Concat", {1}, {1, kOpen}, kAnyType, make<Concat>, kPackedAsBytes | kMovesData},
    {"Split",
     {1, 1},
     {1, 2, kOpen},
     kAnyType,
     make<Split>,
     kPackedAsBytes | kMovesData | kShapedByValues},
    {"Split",
     {2, 12},
     {1, 1, kOpen},
     kAnyType,
     make<Split>,
     kPackedAsBytes | kMovesData | kShapedByValues},
    {"Split",
     {13},
     {1, 2, kOpen},
     kAnyType,
     make<Split>,
     kPackedAsBytes | kMovesData | kShapedByValues},
};

}  // namespace

OpRows concat_ops() { return kRows; }

}  // namespace onnxlet
