#include "ops/attention/fused_attention_description.h"

#include <utility>

namespace onnxlet {

FusedAttentionDescription::FusedAttentionDescription(NodeReader& node) {
  const auto& data = node.node().data_as<FusedAttentionData>();
  attention_.group = data.group;
  result_order_ = data.result_order;
  for (size_t i = 0; i < kMask; ++i) orders_[i] = data.input_orders[i];
  attention_.scale = data.scale;
  attention_.softcap = data.softcap;
  attention_.masks[0].fill = attention_.masks[1].fill = data.fill;
  if (data.has_nan_as_zero) attention_.guard = Attention::Guard::NanRows;
}

void FusedAttentionDescription::reshape(ReshapeCall& call) {
  for (size_t i = 0; i < kResult; ++i) {
    dims_[i] = {};
    if (!call.has(i)) continue;
    call.require_type(i, types(DType::Float32) | (i >= kMask ? kBool : i > kQuery ? kHalves : 0));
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

HeadLayout FusedAttentionDescription::locate(size_t operand, const Shape& storage,
                                             size_t index) const {
  Shape strides = permuted(storage.strides(), orders_[operand]);
  for (size_t axis = 0; axis < strides.size(); ++axis) {
    if (dims_[operand][axis] == 1) strides[axis] = 0;
  }
  while (strides.size() < outer_.size() + 4) strides.insert(0, 0);
  HeadLayout layout;
  for (size_t axis = outer_.size(); axis-- > 0; index /= outer_[axis]) {
    layout.offset += index % outer_[axis] * strides[axis];
  }
  const auto inner = [&](size_t axis) {
    return static_cast<size_t>(strides[outer_.size() + axis]);
  };
  layout.strides = {nullptr, inner(0), inner(1), inner(2), inner(3)};
  if (operand == kKey) std::swap(layout.strides.row, layout.strides.column);
  return layout;
}

Shape FusedAttentionDescription::permuted(const Shape& shape, const Shape& order) {
  if (order.empty()) return shape;
  require(order.size() == shape.size(), "perm is {}, but the rank is {}", order, shape.size());
  return shape.permuted(resolve_axes(order, order.size()));
}

// Sets the sizes of the matrices, and returns the shape of the result.
Shape FusedAttentionDescription::plan() {
  Attention& a = attention_;
  Shape query = dims_[kQuery];
  Shape key = dims_[kKey];
  Shape value = dims_[kValue];
  if (a.group > 1) {
    for (Shape* shared : {&key, &value}) (*shared)[1] *= static_cast<int64_t>(a.group);
  }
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

}  // namespace onnxlet
