// Arithmetic, comparisons and logic on two or more operands that broadcast, and Where.
#include <optional>

#include "ops/elementwise/binary_description.h"
#include "ops/elementwise/elementwise.h"
#include "ops/elementwise/unary.h"
#include "ops/op.h"

namespace onnxlet {
namespace {

using enum BinaryKind;
using enum OperandOrder;

class Binary final : public BinaryDescription {
 public:
  Binary(NodeReader& node, BinaryKind kind, OperandOrder order = Given)
      : BinaryDescription(node, kind, order) {}

  void reshape(ReshapeCall& call) override {
    if (kind_ == Pow) {
      call.require_type(1, kNumbers);
    } else {
      call.require_same_type(0, 1);
    }
    const Shape second = second_shape(call);
    const Shape shape = is_old_ ? call.shape(0) : broadcast(call.shape(0), second);
    broadcast_strides(second, shape);
    call.declare(0, is_comparison(kind_) ? DType::Bool : call.type(0), shape);
    call.allow_in_place(0);
    call.allow_in_place(1);
    Broadcaster::Operand operands[2];
    operands[first_] = {&call.shape(0), size_of(call.type(0))};
    operands[1 - first_] = {&second, size_of(call.type(1))};
    broadcaster_ = Broadcaster(shape, operands);
  }

  void infer(InferCall& call) const override {
    if (is_old_) return;
    const DType type = kind_ == Pow ? call.type(0) : call.shared_type();
    call.declare(0, is_comparison(kind_) ? DType::Bool : type, call.broadcast_dims());
  }

  // The remainder of floats takes a round for each bit of their quotient.
  std::optional<double> steps_per_result(const InferCall& call) const override {
    if ((kind_ != Mod && kind_ != Fmod) || !is_in(call.type(0), kFloats)) return {};
    return 256;
  }

  void run(RunCall& call) override {
    const Tensor& a = call.input(first_);
    const Tensor& b = call.input(1 - first_);
    if (a.type() == DType::String) {
      compare_strings(call);
    } else if (kind_ != Pow || !raise_to_common_power(call)) {
      combine(call, kind_, broadcaster_, a, b, call.output());
    }
  }

 private:
  static bool raise_to_common_power(RunCall& call) {
    if (is_integral(call.type(0)) || call.input(1).size() != 1) return false;
    const auto function = power_function(to_double(call.input(1)));
    if (function) map(call, *function, call.input(0), call.output());
    return function.has_value();
  }

  void compare_strings(RunCall& call) const {
    const void* operands[] = {call.input(0).raw(), call.input(1).raw()};
    bool* y = call.output().data<bool>();
    broadcaster_(operands, call.workspace(), [&](const Broadcaster::Block& block) {
      const auto* a = static_cast<const std::string_view*>(block.operands[0]);
      const auto* b = static_cast<const std::string_view*>(block.operands[1]);
      for (size_t i = 0; i < block.count; ++i) y[block.first + i] = a[i] == b[i];
    });
  }

  Broadcaster broadcaster_;
};

// Sum, Min and Max, and Mean as Div.
class Variadic final : public Op {
 public:
  Variadic(NodeReader& node, BinaryKind kind) : kind_(kind), broadcasts_(node.opset() >= 8) {}

  void reshape(ReshapeCall& call) override {
    call.require_same_type(0, 1);
    Shape shape = call.shape(0);
    for (size_t i = 1; i < call.input_count(); ++i) {
      if (!broadcasts_) call.require_shape(i, shape);
      shape = broadcast(shape, call.shape(i));
    }
    if (call.input_count() == 1) {
      call.declare_view(shape);
      return;
    }
    call.declare(0, call.type(0), shape);
    // With more, a later input could be the same tensor as an earlier one.
    if (call.input_count() > 2) return;
    call.allow_in_place(0);
    call.allow_in_place(1);
  }

  void infer(InferCall& call) const override {
    call.declare(0, call.shared_type(), call.broadcast_dims());
  }

  std::optional<double> steps_per_result(const InferCall& call) const override {
    return 2 * call.input_count();
  }

  void run(RunCall& call) override {
    Tensor& y = call.output();
    for (size_t i = 1; i < call.input_count(); ++i) {
      combine(call, kind_ == Div ? Add : kind_, i == 1 ? call.input(0) : y, call.input(i), y);
    }
    if (kind_ == Div) combine(call, Div, y, filled_scalar(call, y.type(), call.input_count()), y);
  }

 private:
  BinaryKind kind_;
  bool broadcasts_;
};

class Where final : public Op {
 public:
  explicit Where(NodeReader& /*node*/) {}

  void reshape(ReshapeCall& call) override {
    call.require_type(1, kAnyType & ~kPacked);
    call.require_same_type(1, 2);
    const Shape shape = broadcast(call.shape(0), broadcast(call.shape(1), call.shape(2)));
    call.declare(0, call.type(1), shape);
    if (call.type(1) != DType::String) {
      call.allow_in_place(1);
      call.allow_in_place(2);
    }
    const size_t size = size_of(call.type(1));
    const Broadcaster::Operand operands[] = {
        {&call.shape(0), 1}, {&call.shape(1), size}, {&call.shape(2), size}};
    broadcaster_ = Broadcaster(shape, operands);
  }

  void infer(InferCall& call) const override {
    call.declare(0, call.type(1), call.broadcast_dims());
  }

  void run(RunCall& call) override {
    const void* operands[] = {call.input(0).raw(), call.input(1).raw(), call.input(2).raw()};
    const size_t size = size_of(call.type(1));
    std::byte* y = call.output().raw();
    broadcaster_(operands, call.workspace(), [&](const Broadcaster::Block& block) {
      choose(size, block.operands[0], block.operands[1], block.operands[2], y + block.first * size,
             block.count);
    });
  }

 private:
  Broadcaster broadcaster_;
};

constexpr OpRow kRows[] = {
    {"Add", {1}, {2, 2}, kNumbers, make<Binary, Add>, kBroadcasts},
    {"And", {1}, {2, 2}, kBool, make<Binary, And>, kBroadcasts},
    {"BitShift", {11}, {2, 2}, kIntegers, make<Binary, ShiftLeft>, kBroadcasts},
    {"BitwiseAnd", {18}, {2, 2}, kIntegers, make<Binary, And>, kBroadcasts},
    {"BitwiseOr", {18}, {2, 2}, kIntegers, make<Binary, Or>, kBroadcasts},
    {"BitwiseXor", {18}, {2, 2}, kIntegers, make<Binary, Xor>, kBroadcasts},
    {"Div", {1}, {2, 2}, kNumbers, make<Binary, Div>, kBroadcasts},
    {"Equal",
     {1},
     {2, 2},
     kNumbers | kBool | kString,
     make<Binary, Equal>,
     kBroadcasts | kStepwise},
    {"Greater", {1}, {2, 2}, kNumbers, make<Binary, Less, Swapped>, kBroadcasts | kStepwise},
    {"GreaterOrEqual",
     {12},
     {2, 2},
     kNumbers,
     make<Binary, LessOrEqual, Swapped>,
     kBroadcasts | kStepwise},
    {"Less", {1}, {2, 2}, kNumbers, make<Binary, Less>, kBroadcasts | kStepwise},
    {"LessOrEqual", {12}, {2, 2}, kNumbers, make<Binary, LessOrEqual>, kBroadcasts | kStepwise},
    {"Max", {1}, {1, kOpen}, kNumbers, make<Variadic, Max>, kBroadcasts},
    {"Mean", {1}, {1, kOpen}, kFloats, make<Variadic, Div>, kHalfAsFloat | kBroadcasts},
    {"Min", {1}, {1, kOpen}, kNumbers, make<Variadic, Min>, kBroadcasts},
    {"Mod", {10}, {2, 2}, kNumbers, make<Binary, Mod>, kBroadcasts | kStepwise},
    {"Mul", {1}, {2, 2}, kNumbers, make<Binary, Mul>, kBroadcasts},
    {"Or", {1}, {2, 2}, kBool, make<Binary, Or>, kBroadcasts},
    {"PRelu", {1}, {2, 2}, kNumbers, make<Binary, PRelu>, kBroadcasts},
    {"Pow", {1}, {2, 2}, kFloats | kSigned, make<Binary, Pow>, kBroadcasts | kMixesFloats},
    {"Sub", {1}, {2, 2}, kNumbers, make<Binary, Sub>, kBroadcasts},
    {"Sum", {1}, {1, kOpen}, kFloats, make<Variadic, Add>, kHalfAsFloat | kBroadcasts},
    {"Where", {9}, {3, 3}, kBool, make<Where>, kBroadcasts | kMovesData},
    {"Xor", {1}, {2, 2}, kBool, make<Binary, Xor>, kBroadcasts},
    {"onnxlet.Atan2", {1}, {2, 2}, kFloats, make<Binary, Atan2>, kBroadcasts},
};

}  // namespace

OpRows binary_ops() { return kRows; }

}  // namespace onnxlet
