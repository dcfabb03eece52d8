// Operators that fill a tensor by a rule: ConstantOfShape, Range, EyeLike, OneHot and Trilu.
#include <algorithm>
#include <cmath>
#include <cstring>

#include "kernels/movement/strided_copy.h"
#include "ops/movement/fill_description.h"
#include "ops/movement/indices.h"
#include "ops/op.h"

namespace onnxlet {
namespace {

class ConstantOfShape final : public Op {
 public:
  explicit ConstantOfShape(NodeReader& node) : value_(read_filling(node)) {
    require(value_.size() == 1, "value has shape {}, but must have one element", value_.shape());
  }

  void reshape(ReshapeCall& call) override {
    call.declare(0, value_.type(), Shape(flat_input(call, 0)));
  }

  void infer(InferCall& call) const override { call.declare(0, value_.type(), call.sizes(0)); }

  void run(RunCall& call) override {
    Tensor& output = call.output();
    const DType type = output.type();
    if (!is_in(type, kPacked)) {
      fill_elements(size_of(type), value_.raw(), output.raw(), output.size());
      return;
    }
    const uint64_t bits = load_bits(type, value_.raw(), 0);
    for (size_t i = 0; i < output.size(); ++i) store_bits(type, output.raw(), i, bits);
  }

 private:
  Tensor value_;
};

class Range final : public Op {
 public:
  explicit Range(NodeReader& node) {
    // Floats are worked out in float64, which is at least as exact as any stash_type.
    if (node.opset() >= 27) node.ignore("stash_type");
  }

  void reshape(ReshapeCall& call) override {
    call.require_same_type(0, 1);
    require(to_double(call.input(2)) != 0, "delta may not be 0");
    const double count = is_integral(call.type(0)) ? count_integers(call) : count_reals(call);
    require(!std::isnan(count), "start, limit and delta give no number of elements");
    if (count > kMaxElements) {
      fail(Code::Limit, "a range of {} is past the limit of {} elements", count, kMaxElements);
    }
    call.declare(0, call.type(0), {static_cast<int64_t>(std::max(count, 0.0))});
  }

  void infer(InferCall& call) const override {
    call.declare(0, call.shared_type(), unknown_dims(1));
  }

  void run(RunCall& call) override {
    Tensor& output = call.output();
    const DType type = output.type();
    if (is_integral(type)) {
      const uint64_t start = to_int(call.input(0));
      const uint64_t delta = to_int(call.input(2));
      for (size_t i = 0; i < output.size(); ++i) {
        store_bits(type, output.raw(), i, start + i * delta);
      }
      return;
    }
    const double start = to_double(call.input(0));
    const double delta = to_double(call.input(2));
    for (size_t i = 0; i < output.size(); ++i) {
      store_double(type, output.raw(), i, start + static_cast<double>(i) * delta);
    }
  }

 private:
  static double count_reals(ReshapeCall& call) {
    const double span = to_double(call.input(1)) - to_double(call.input(0));
    return std::ceil(span / to_double(call.input(2)));
  }

  // The span between two int64s needs all 64 bits.
  static double count_integers(ReshapeCall& call) {
    const int64_t delta = to_int(call.input(2));
    const int64_t low = to_int(call.input(delta > 0 ? 0 : 1));
    const int64_t high = to_int(call.input(delta > 0 ? 1 : 0));
    if (low >= high) return 0;
    const uint64_t step = delta > 0 ? delta : 0 - static_cast<uint64_t>(delta);
    const uint64_t count = (static_cast<uint64_t>(high) - low - 1) / step + 1;
    return static_cast<double>(count);
  }
};

// Diagonals further out than this miss every matrix, and sums with it cannot overflow.
int64_t clamp_diagonal(int64_t k) { return std::clamp(k, -kMaxElements - 1, kMaxElements + 1); }

class EyeLike final : public Op {
 public:
  explicit EyeLike(NodeReader& node)
      : type_(node.type("dtype", DType::Undefined)), k_(clamp_diagonal(read_diagonal(node))) {
    require(type_ == DType::Undefined || is_in(type_, kNumbers | kBool), "dtype may not be {}",
            type_);
  }

  void reshape(ReshapeCall& call) override {
    call.require_rank(0, 2);
    call.declare(0, type_ == DType::Undefined ? call.type(0) : type_, call.shape(0));
  }

  void run(RunCall& call) override {
    Tensor& output = call.output();
    std::memset(output.raw(), 0, output.bytes());
    const int64_t columns = output.shape()[1];
    const int64_t end = std::min(output.shape()[0], columns - k_);
    for (int64_t row = std::max<int64_t>(-k_, 0); row < end; ++row) {
      store_int(output.type(), output.raw(), static_cast<size_t>(row * columns + row + k_), 1);
    }
  }

 private:
  DType type_;
  int64_t k_;
};

class OneHot final : public Op, OneHotDescription {
 public:
  explicit OneHot(NodeReader& node) : OneHotDescription(node) {}

  void reshape(ReshapeCall& call) override {
    call.require_type(2, kAnyType & ~kPacked);
    require(call.shape(2).count() == 2, "values has shape {}, but must have two elements",
            call.shape(2));
    const int64_t depth = to_int(call.input(1));
    require(depth >= 0, "depth is {}, but may not be negative", depth);
    Shape shape = call.shape(0);
    shape.insert(resolve_axis(axis_, shape.size() + 1), depth);
    call.declare(0, call.type(2), shape);
  }

  void run(RunCall& call) override {
    const Tensor& indices = call.input(0);
    Tensor& output = call.output();
    const size_t axis = resolve_axis(axis_, output.rank());
    const int64_t depth = output.shape()[axis];
    const size_t inner = output.shape().count(axis + 1);
    const size_t size = size_of(output.type());
    const std::byte* off = call.input(2).raw();
    fill_elements(size, off, output.raw(), output.size());
    for (size_t i = 0; i < indices.size(); ++i) {
      int64_t index = load_int(indices.type(), indices.raw(), i);
      if (index < 0 && wraps(indices.type())) index += depth;
      if (index < 0 || index >= depth) continue;
      const auto place = static_cast<size_t>((i / inner * depth + index) * inner + i % inner);
      std::memcpy(output.raw() + place * size, off + size, size);
    }
  }
};

class Trilu final : public Op {
 public:
  explicit Trilu(NodeReader& node) : is_upper_(keeps_upper(node)) {}

  void reshape(ReshapeCall& call) override {
    require(call.shape(0).size() >= 2, "shape {} is not one of matrices", call.shape(0));
    if (call.has(1)) call.require_type(1, kIndexTypes);
    call.declare(0, call.type(0), call.shape(0));
    call.allow_in_place(0);
  }

  void run(RunCall& call) override {
    const int64_t k = call.has(1) ? clamp_diagonal(to_int(call.input(1))) : 0;
    Tensor& output = call.output();
    if (call.input(0).raw() != output.raw()) {
      std::memcpy(output.raw(), call.input(0).raw(), output.bytes());
    }
    const size_t size = size_of(output.type());
    const size_t rows = output.dim(-2);
    const size_t columns = output.dim(-1);
    for (size_t row = 0; row < output.size() / columns; ++row) {
      const int64_t diagonal = static_cast<int64_t>(row % rows) + k;
      const auto split =
          static_cast<size_t>(std::clamp<int64_t>(is_upper_ ? diagonal : diagonal + 1, 0, columns));
      std::memset(output.raw() + (row * columns + (is_upper_ ? 0 : split)) * size, 0,
                  (is_upper_ ? split : columns - split) * size);
    }
  }

 private:
  bool is_upper_;
};

constexpr OpRow kRows[] = {
    {"ConstantOfShape",
     {9},
     {1, 1},
     kIndexTypes,
     make<ConstantOfShape>,
     kLinearTime | kShapedByAllValues},
    {"EyeLike", {9}, {1, 1}, kNumbers | kBool, make<EyeLike>, kLinearTime},
    {"OneHot", {9}, {3, 3}, kNumbers, make<OneHot>, kLinearTime},
    {"Range", {11}, {3, 3}, kFloats | kSigned, make<Range>, kLinearTime | kShapedByAllValues},
    {"Trilu", {14}, {1, 2}, kAnyType, make<Trilu>, kPackedAsBytes | kMovesData | kKeepsShape},
};

}  // namespace

OpRows fill_ops() { return kRows; }

}  // namespace onnxlet
