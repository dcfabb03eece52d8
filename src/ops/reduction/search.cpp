// Operators that find elements by their values: TopK, Unique and NonZero.
#include <algorithm>
#include <utility>

#include "core/sort.h"
#include "kernels/movement/gather.h"
#include "kernels/reduction/ranking.h"
#include "ops/movement/indices.h"
#include "ops/op.h"
#include "ops/reduction/ranking_description.h"

namespace onnxlet {
namespace {

class TopK final : public RankingDescription {
 public:
  explicit TopK(NodeReader& node) : RankingDescription(node.integer("axis", -1)) {
    if (node.opset() < 10) k_ = node.integer("k");
    if (node.opset() < 11) return;
    takes_largest_ = node.flag("largest", true);
    node.ignore("sorted");  // any order will do then, and so will this one
  }

  void reshape(ReshapeCall& call) override {
    if (call.has(1)) {
      call.require_type(1, kIndexTypes);
      k_ = to_int(call.input(1));
    }
    Shape shape = call.shape(0);
    const size_t axis = resolve_axis(axis_, shape.size());
    require(k_ >= 0 && k_ <= shape[axis], "k is {}, but must be from 0 to {}", k_, shape[axis]);
    shape[axis] = k_;
    call.declare(0, call.type(0), shape);
    call.declare(1, DType::Int64, shape);
  }

  void run(RunCall& call) override {
    const Tensor& input = call.input(0);
    Workspace& workspace = call.workspace();
    const size_t length = input.dim(axis_);
    const size_t inner = input.shape().count(resolve_axis(axis_, input.rank()) + 1);
    const auto k = static_cast<size_t>(k_);
    Tensor places = call.temporary(DType::Int32, call.output().shape());
    int32_t* picks = places.data<int32_t>();
    int64_t* indices = call.output_count() > 1 ? call.output(1).data<int64_t>() : nullptr;
    const size_t lines = input.size() / length;
    const Buffer scratch =
        workspace.borrow(uint64_t{length} * 16 * (lines > 1 ? workspace.threads() : 1));
    const auto task = [&](size_t begin, size_t end, size_t thread) {
      uint64_t* best = scratch.data<uint64_t>() + (lines > 1 ? thread : 0) * 2 * length;
      for (size_t line = begin; line < end; ++line) {
        const size_t first = line / inner * length * inner + line % inner;
        rank_places(input.type(), input.raw(), first, inner, length, takes_largest_, k, best);
        for (size_t i = 0, to = line / inner * k * inner + line % inner; i < k; ++i, to += inner) {
          const auto place = static_cast<uint32_t>(best[i]);
          picks[to] = static_cast<int32_t>(first + place * inner);
          if (indices) indices[to] = place;
        }
      }
    };
    workspace.parallel_ranges(lines, 16384 / length, task);
    gather_slices(1, input.size(), size_of(input.type()), {picks, places.size()}, input.raw(),
                  call.output().raw(), workspace);
  }

 private:
  int64_t k_ = 0;
};

// The slices along the middle axis of [outer, length, inner], in the order of a dictionary.
// A complex number counts as two reals.
class Slices {
 public:
  Slices(const RunCall& call, const Tensor& input, size_t length, size_t inner)
      : size_(input.size()), inner_(inner) {
    if (is_in(input.type(), kComplex)) {
      size_ *= 2;
      inner_ *= 2;
    }
    pitch_ = length * inner_;
    if (input.type() == DType::String) {
      strings_ = input.data<std::string_view>();
      return;
    }
    keys_ = call.workspace().borrow(uint64_t{size_} * 8);
    order_keys(part_of(input.type()), input.raw(), size_, keys_.data<uint64_t>());
  }

  bool operator()(uint32_t a, uint32_t b) const {
    const uint64_t* keys = keys_.data<uint64_t>();
    for (size_t first = 0; first < size_; first += pitch_) {
      for (size_t i = first; i < first + inner_; ++i) {
        const size_t x = i + a * inner_;
        const size_t y = i + b * inner_;
        if (strings_ ? strings_[x] == strings_[y] : keys[x] == keys[y]) continue;
        return strings_ ? strings_[x] < strings_[y] : keys[x] < keys[y];
      }
    }
    return false;
  }

 private:
  size_t size_;
  size_t inner_;
  size_t pitch_ = 0;
  const std::string_view* strings_ = nullptr;
  Buffer keys_;
};

class Unique final : public Op {
 public:
  explicit Unique(NodeReader& node)
      : has_axis_(node.has("axis")),
        axis_(node.integer("axis", 0)),
        is_sorted_(node.flag("sorted", true)) {}

  void run(RunCall& call) override {
    const Tensor& input = call.input(0);
    Shape shape = has_axis_ ? input.shape() : Shape{static_cast<int64_t>(input.size())};
    const size_t axis = resolve_axis(axis_, shape.size());
    const auto length = static_cast<size_t>(shape[axis]);
    if (input.size() == 0 && length > 0) return merge_empty_slices(call, shape, axis);
    const size_t inner = shape.count(axis + 1);
    const Slices precedes(call, input, length, inner);
    const std::vector<uint32_t> order = sorted_order(length, precedes);

    // Each slice first notes the earliest of its equals, and later their place in the output.
    Tensor inverse = call.temporary(DType::Int64, {shape[axis]});
    int64_t* group = inverse.data<int64_t>();
    shape[axis] = 0;
    for (size_t i = 0; i < length; ++i) {
      const bool is_new = i == 0 || precedes(order[i - 1], order[i]);
      group[order[i]] = is_new ? order[i] : group[order[i - 1]];
      shape[axis] += is_new ? 1 : 0;
    }
    Tensor firsts = call.temporary(DType::Int64, {shape[axis]});
    Tensor counts = Tensor::zeros(DType::Int64, firsts.shape());
    for (size_t i = 0, found = 0; i < length; ++i) {
      const size_t slice = is_sorted_ ? order[i] : i;
      if (group[slice] == slice) {
        firsts.data<int64_t>()[found] = group[slice];
        group[slice] = static_cast<int64_t>(found++);
      } else {
        group[slice] = group[group[slice]];
      }
      ++counts.data<int64_t>()[group[slice]];
    }

    const Tensor picks = call.converted(firsts, DType::Int32);
    gather_slices(shape.count(0, axis), length, inner * size_of(input.type()),
                  picks.elements<int32_t>(), input.raw(),
                  call.allocate(0, input.type(), shape).raw(), call.workspace());
    call.set_output(1, firsts);
    call.set_output(2, inverse);
    call.set_output(3, counts);
  }

 private:
  // They are all equal, and there may be billions.
  static void merge_empty_slices(RunCall& call, Shape shape, size_t axis) {
    const int64_t length = std::exchange(shape[axis], 1);
    call.allocate(0, call.type(0), shape);
    call.set_output(1, Tensor::zeros(DType::Int64, {1}));
    if (call.output_count() > 2) call.set_output(2, Tensor::zeros(DType::Int64, {length}));
    call.set_output(3, Tensor::from_ints({&length, 1}));
  }

  bool has_axis_;
  int64_t axis_;
  bool is_sorted_;
};

class NonZero final : public Op {
 public:
  explicit NonZero(NodeReader& /*node*/) {}

  void infer(InferCall& call) const override {
    call.declare(0, DType::Int64,
                 Shape{call.rank(0) > 0 ? call.rank(0) : kUnknownDim, kUnknownDim});
  }

  void run(RunCall& call) override {
    const Tensor flags = truth_of(call, call.input(0));
    const std::span is_set = flags.elements<bool>();
    size_t count = 0;
    for (const bool flag : is_set) count += flag ? 1 : 0;
    const Shape& shape = flags.shape();
    int64_t* next = call.allocate(0, DType::Int64, {std::ssize(shape), static_cast<int64_t>(count)})
                        .data<int64_t>();
    for (size_t i = 0; i < is_set.size() && !shape.empty(); ++i) {
      if (!is_set[i]) continue;
      for (size_t axis = shape.size(), rest = i; axis-- > 0;) {
        const auto length = static_cast<size_t>(shape[axis]);
        next[axis * count] = static_cast<int64_t>(rest % length);
        rest /= length;
      }
      ++next;
    }
  }

 private:
  static Tensor truth_of(const RunCall& call, const Tensor& input) {
    if (!is_in(input.type(), kString | kComplex)) return call.converted(input, DType::Bool);
    Tensor flags = call.temporary(DType::Bool, input.shape());
    const DType part = part_of(input.type());
    for (size_t i = 0; i < input.size(); ++i) {
      flags.data<bool>()[i] = input.type() == DType::String
                                  ? !input.data<std::string_view>()[i].empty()
                                  : load_double(part, input.raw(), 2 * i) != 0 ||
                                        load_double(part, input.raw(), 2 * i + 1) != 0;
    }
    return flags;
  }
};

constexpr OpRow kRows[] = {
    {"NonZero", {9}, {1, 1}, kAnyType, make<NonZero>},
    {"TopK", {1, 9}, {1, 1, 2}, kNumbers, make<TopK>},
    {"TopK", {10}, {2, 2, 2}, kNumbers, make<TopK>},
    {"Unique", {11}, {1, 1, 4}, kNumbers | kBool | kString | kComplex, make<Unique>},
};

}  // namespace

OpRows search_ops() { return kRows; }

}  // namespace onnxlet
