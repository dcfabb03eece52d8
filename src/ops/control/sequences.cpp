// The operators on sequences and optionals.
#include <algorithm>

#include "ops/control/parts.h"
#include "ops/op.h"

namespace onnxlet {
namespace {

constexpr TypeSet kPositions = types(DType::Int32, DType::Int64);

// The position that an input gives, or the last one. Insertion has one more: past the end.
size_t position_of(const RunCall& call, size_t input, size_t length, bool is_insertion) {
  const int64_t count = length;
  const int64_t last = is_insertion ? count : count - 1;
  int64_t position = last;
  if (call.has(input)) {
    require(is_in(call.type(input), kPositions), "the position must be int32 or int64");
    position = to_int(call.input(input));
  }
  require(position >= -count && position <= last,
          "position {} is out of range for a sequence of {}", position, count);
  return position < 0 ? position + count : position;
}

void require_fits(const std::vector<Value>& items, const Tensor& item) {
  if (items.empty()) return;
  const DType type = items[0].tensor().type();
  require(item.type() == type, "a sequence of {} cannot hold {}", type, item.type());
}

Value construct(RunCall& call) {
  std::vector<Value> items;
  for (size_t i = 0; i < call.input_count(); ++i) {
    require_fits(items, call.input(i));
    items.emplace_back(call.input(i));
  }
  return Value::sequence(std::move(items));
}

Value insert(RunCall& call) {
  Value sequence = call.take(0);
  std::vector<Value>& items = sequence.mutable_items();
  require_fits(items, call.input(1));
  items.emplace(items.begin() + position_of(call, 2, items.size(), true), call.input(1));
  return sequence;
}

Value erase(RunCall& call) {
  Value sequence = call.take(0);
  std::vector<Value>& items = sequence.mutable_items();
  items.erase(items.begin() + position_of(call, 1, items.size(), false));
  return sequence;
}

Value item_at(RunCall& call) {
  const std::vector<Value>& items = call.value(0).items();
  return items[position_of(call, 1, items.size(), false)];
}

Value length(RunCall& call) { return Tensor::scalar<int64_t>(call.value(0).items().size()); }

Value optional(RunCall& call) { return call.has(0) ? call.take(0) : Value(); }

Value has_element(RunCall& call) { return Tensor::scalar(call.has(0) && !call.value(0).is_none()); }

Value get_element(RunCall& call) {
  require(!call.value(0).is_none(), "the optional is empty");
  return call.take(0);
}

// An operator that is a function of its inputs alone. Values do not carry the types that some
// attributes declare for empty ones.
class Plain final : public Op {
 public:
  using Compute = Value (*)(RunCall& call);

  Plain(NodeReader& node, Compute compute) : compute_(compute) {
    if (node.node().is("SequenceEmpty")) node.type("dtype", DType::Float32);
    if (node.node().is("Optional")) node.ignore("type");
  }

  void run(RunCall& call) override { call.set_output(0, compute_(call)); }

 private:
  Compute compute_;
};

class SplitToSequence final : public Op {
 public:
  explicit SplitToSequence(NodeReader& node)
      : axis_(node.integer("axis", 0)), keeps_axis_(node.flag("keepdims", true)) {}

  void run(RunCall& call) override {
    const Tensor& x = call.input(0);
    const size_t axis = resolve_axis(axis_, x.rank());
    const int64_t total = x.shape()[axis];
    const std::vector<int64_t> split =
        call.has(1) ? to_ints(call.input(1)) : std::vector<int64_t>();
    const bool is_list = call.has(1) && call.input(1).rank() > 0;
    const int64_t chunk = call.has(1) && !is_list ? split[0] : 1;
    require(chunk > 0, "split is {}, but must be positive", chunk);
    // The standard ignores keepdims beside any split, but PyTorch has exported unbind with one
    // of 1.
    const bool drops_axis = !keeps_axis_ && !is_list && chunk == 1;

    constexpr const char* kMismatch = "split {} does not add up to {}";
    std::vector<Value> items;
    items.reserve(is_list ? split.size() : total / chunk + 1);
    int64_t start = 0;
    while (is_list ? items.size() < split.size() : start < total) {
      const int64_t length = is_list ? split[items.size()] : std::min(chunk, total - start);
      require(length >= 0 && length <= total - start, kMismatch, split, total);
      items.emplace_back(drops_axis ? cut_layer(x, axis, start, call.workspace())
                                    : cut_part(x, axis, start, length, call.workspace()));
      start += length;
    }
    require(start == total, kMismatch, split, total);
    call.set_output(0, Value::sequence(std::move(items)));
  }

 private:
  int64_t axis_;
  bool keeps_axis_;
};

class ConcatFromSequence final : public Op {
 public:
  explicit ConcatFromSequence(NodeReader& node)
      : axis_(node.integer("axis")), is_new_axis_(node.flag("new_axis")) {}

  void run(RunCall& call) override {
    const std::vector<Value>& items = call.value(0).items();
    require(!items.empty(), "the sequence is empty");
    const Tensor& first = items[0].tensor();
    const size_t axis = resolve_axis(axis_, first.rank() + is_new_axis_);
    const auto length_of = [&](const Tensor& item) { return is_new_axis_ ? 1 : item.dim(axis); };

    Shape shape = first.shape();
    int64_t total = 0;
    for (const Value& value : items) {
      const Tensor& item = value.tensor();
      require_fits(items, item);
      if (!is_new_axis_) shape[axis] = length_of(item);
      require(item.shape() == shape, "shapes {} and {} cannot be joined along axis {}",
              first.shape(), item.shape(), axis_);
      total += length_of(item);
    }
    if (is_new_axis_) shape.insert(axis, 0);
    shape[axis] = total;

    Tensor& y = call.allocate(0, first.type(), shape);
    size_t start = 0;
    for (const Value& item : items) {
      put_part(item.tensor(), y, axis, start);
      start += length_of(item.tensor());
    }
    y.own_strings();
  }

 private:
  int64_t axis_;
  bool is_new_axis_;
};

class SequenceMap final : public Op {
 public:
  explicit SequenceMap(NodeReader& node) : outputs_(node.output_count()) {
    const Graph& body = node.subgraph("body").graph;
    require(body.inputs.size() == node.input_count() && body.outputs.size() == outputs_,
            "the body must have as many inputs and outputs as the node");
  }

  std::unique_ptr<Flow> begin() const override { return std::make_unique<Items>(outputs_); }

 private:
  class Items final : public Flow {
   public:
    explicit Items(size_t outputs) : results_(outputs) {
      for (Value& result : results_) result = Value::sequence({});
    }

    int next(std::vector<Value>& values, Workspace& /*workspace*/) override {
      if (done_ == 0) inputs_.swap(values);
      for (size_t i = 0; i < values.size(); ++i) {
        results_[i].mutable_items().emplace_back(values[i].tensor());
      }
      values.clear();
      const size_t count = inputs_[0].items().size();
      for (const Value& input : inputs_) {
        const size_t length = input.is_tensor() ? count : input.items().size();
        require(length == count, "the sequences have lengths {} and {}", count, length);
        if (done_ < count) values.push_back(input.is_tensor() ? input : input.items()[done_]);
      }
      if (done_++ < count) return 0;
      values.swap(results_);
      return kDone;
    }

   private:
    std::vector<Value> inputs_;
    std::vector<Value> results_;
    size_t done_ = 0;
  };

  size_t outputs_;
};

constexpr OpRow kRows[] = {
    {"ConcatFromSequence", {11}, {1, 1}, kAnyType, make<ConcatFromSequence>, kAnyValue},
    {"Optional", {15}, {0, 1}, kAnyType, make<Plain, optional>, kAnyValue},
    {"OptionalGetElement", {15}, {1, 1}, kAnyType, make<Plain, get_element>, kAnyValue},
    {"OptionalHasElement", {15}, {0, 1}, kAnyType, make<Plain, has_element>, kAnyValue},
    {"SequenceAt", {11}, {2, 2}, kAnyType, make<Plain, item_at>, kAnyValue},
    {"SequenceConstruct", {11}, {1, kOpen}, kAnyType, make<Plain, construct>, kAnyValue},
    {"SequenceEmpty", {11}, {0, 0}, kAnyType, make<Plain, construct>, kAnyValue},
    {"SequenceErase", {11}, {1, 2}, kAnyType, make<Plain, erase>, kAnyValue},
    {"SequenceInsert", {11}, {2, 3}, kAnyType, make<Plain, insert>, kAnyValue},
    {"SequenceLength", {11}, {1, 1}, kAnyType, make<Plain, length>, kAnyValue},
    {"SequenceMap", {17}, {1, kOpen, kOpen}, kAnyType, make<SequenceMap>},
    {"SplitToSequence", {11}, {1, 2}, kAnyType, make<SplitToSequence>, kAnyValue},
};

}  // namespace

OpRows sequences_ops() { return kRows; }

}  // namespace onnxlet
