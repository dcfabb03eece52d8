// onnxlet.Attention, which passes put in place of MatMul, Softmax, MatMul and what surrounds them:
//
//   y = Softmax(masks(softcap($scale * Q K))) V
//
// Inputs are Q, K, V and up to two masks, and broadcast as in MatMul, Add and Where. A float mask
// is added, and a boolean one puts $fill where it is false.
//   $q_order, $k_order, $v_order  the `perm` of a Transpose before that input
//   $y_order                      that of a Transpose after the result
//   $nan_as_zero                  Where(IsNaN(p), 0, p) follows the Softmax
//   $grouped                      each head of K and V serves several heads of Q in a row
#include <cmath>

#include "kernels/attention/attention.h"
#include "ops/op.h"

namespace onnxlet {
namespace {

class FusedAttention final : public Op {
 public:
  explicit FusedAttention(NodeReader& node)
      : is_grouped_(node.flag("$grouped")), result_order_(node.integers("$y_order")) {
    constexpr const char* kNames[] = {"$q_order", "$k_order", "$v_order"};
    for (size_t i = 0; i < kMask; ++i) orders_[i] = Shape(node.integers(kNames[i]));
    attention_.scale = node.real("$scale", 1);
    attention_.softcap = node.real("$softcap", 0);
    attention_.masks[0].fill = attention_.masks[1].fill = node.real("$fill", -INFINITY);
    if (node.flag("$nan_as_zero")) attention_.guard = Attention::Guard::NanRows;
  }

  void reshape(ReshapeCall& call) override {
    call.require_same_type(kQuery, kKey, kMask);
    for (size_t i = 0; i < kResult; ++i) {
      dims_[i] = {};
      if (!call.has(i)) continue;
      call.require_type(i, types(DType::Float32, DType::Bool));
      dims_[i] = call.shape(i);
      if (i >= kMask) {
        attention_.masks[i - kMask].is_boolean = call.type(i) == DType::Bool;
        continue;
      }
      require(dims_[i].size() >= 2, "input {} has shape {}, but must be a matrix", i, dims_[i]);
      dims_[i] = permuted(dims_[i], orders_[i]);
    }
    Shape result = dims_[kResult] = plan();
    call.declare(0, DType::Float32, permuted(result, result_order_));
    orders_[kResult] = result_order_;
    for (size_t i = 0; i < result_order_.size(); ++i) {
      orders_[kResult][resolve_axis(result_order_[i], result.size())] = static_cast<int64_t>(i);
    }
    while (result.size() < 4) result.insert(0, 1);
    outer_ = result.slice(0, result.size() - 4);
    attention_.batches = result[outer_.size()];
    attention_.heads = result[outer_.size() + 1];
  }

  void run(RunCall& call) override {
    Attention& a = attention_;
    Heads* const operands[] = {
        &a.query, &a.key, &a.value, &a.masks[0].elements, &a.masks[1].elements, &a.result};
    for (size_t index = 0, count = outer_.count(); index < count; ++index) {
      for (size_t i = 0; i < kResult; ++i) {
        if (call.has(i)) *operands[i] = locate(i, storage_of(call, i), index);
      }
      a.result = locate(kResult, call.output(), index);
      std::swap(a.key.row, a.key.column);
      attend(a, call.workspace());
    }
  }

  const char* kernel() const override { return method_of(attention_); }

 private:
  enum : uint8_t { kQuery, kKey, kValue, kMask, kResult = kMask + 2 };

  static Shape permuted(const Shape& shape, const Shape& order) {
    if (order.empty()) return shape;
    require(order.size() == shape.size(), "perm is {}, but the rank is {}", order, shape.size());
    return shape.permuted(resolve_axes(order, order.size()));
  }

  // Keys and values are read where a resident cache has them.
  static const Tensor& storage_of(const RunCall& call, size_t index) {
    const auto& reserve = call.value(index).reserve();
    const bool is_readable =
        reserve && reserve->slots.type() == call.type(index) && (index == kKey || index == kValue);
    return is_readable ? reserve->slots : call.input(index);
  }

  // Sets the sizes of the matrices, and returns the shape of the result.
  Shape plan() {
    Attention& a = attention_;
    Shape query = dims_[kQuery];
    Shape key = dims_[kKey];
    Shape value = dims_[kValue];
    if (is_grouped_) ungroup(query, key, value);
    a.depth = query.back();
    a.value_depth = value.back();
    require(key[key.size() - 2] == query.back(), "cannot multiply {} by {}", query, key);
    query.back() = key[key.size() - 2] = 1;
    Shape scores = broadcast(broadcast(query, key), broadcast(dims_[kMask], dims_[kMask + 1]));
    a.queries = scores[scores.size() - 2];
    a.keys = scores.back();
    require(value[value.size() - 2] == scores.back(), "cannot multiply {} by {}", scores, value);
    scores.back() = value[value.size() - 2] = 1;
    return broadcast(scores, value);
  }

  // Gives keys and values as many heads as there are of queries.
  void ungroup(const Shape& query, Shape& key, Shape& value) {
    const auto heads_axis = [](const Shape& shape) { return resolve_axis(-3, shape.size()); };
    const int64_t all = query[heads_axis(query)];
    const int64_t shared = std::exchange(key[heads_axis(key)], all);
    const int64_t of_values = std::exchange(value[heads_axis(value)], all);
    require(shared > 0 && all % shared == 0 && of_values == shared,
            "{} query heads cannot share {} key heads and {} value heads", all, shared, of_values);
    attention_.group = all / shared;
  }

  // An operand's last four axes, at one index of the outer ones.
  Heads locate(size_t operand, const Tensor& storage, size_t index) const {
    Shape strides = permuted(storage.shape().strides(), orders_[operand]);
    for (size_t axis = 0; axis < strides.size(); ++axis) {
      if (dims_[operand][axis] == 1) strides[axis] = 0;
    }
    while (strides.size() < outer_.size() + 4) strides.insert(0, 0);
    size_t offset = 0;
    for (size_t axis = outer_.size(); axis-- > 0; index /= outer_[axis]) {
      offset += index % outer_[axis] * strides[axis];
    }
    const auto inner = [&](size_t axis) {
      return static_cast<size_t>(strides[outer_.size() + axis]);
    };
    return {storage.raw() + offset * size_of(storage.type()), inner(0), inner(1), inner(2),
            inner(3)};
  }

  bool is_grouped_;
  Shape result_order_;
  Attention attention_;
  Shape outer_;  // the axes before the kernel's batch and heads
  // Each operand as the formula sees it, and the order that makes that of its tensor.
  Shape dims_[kResult + 1];
  Shape orders_[kResult + 1];
};

constexpr OpRow kRows[] = {
    {"onnxlet.Attention", {1}, {3, 5}, types(DType::Float32), make<FusedAttention>},
};

}  // namespace

OpRows fused_attention_ops() { return kRows; }

}  // namespace onnxlet
