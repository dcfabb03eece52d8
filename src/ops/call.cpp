#include "ops/call.h"

#include <algorithm>
#include <cstring>

#include "core/elements.h"
#include "core/error.h"
#include "kernels/elementwise/convert.h"

namespace onnxlet {

Value& Call::at(size_t index) const {
  if (!has(index)) reject("input {} is missing", index);
  return *inputs_[index];
}

DType Call::type(size_t index) const { return at(index).header().type(); }

const Shape& Call::shape(size_t index) const { return at(index).header().shape(); }

const Tensor& ReshapeCall::input(size_t index) {
  const Tensor& tensor = at(index).tensor();
  if (!tensor.has_data())
    fail(Code::Unsupported, "the elements of input {} are not at hand", index);
  inputs_read_ |= 1U << std::min<size_t>(index, 31);
  return tensor;
}

std::vector<int64_t> ReshapeCall::ints(size_t index) { return to_ints(input(index)); }

void ReshapeCall::require_type(size_t index, TypeSet allowed) const {
  require(is_in(type(index), allowed), "input {} may not have type {}", index, type(index));
}

void ReshapeCall::require_rank(size_t index, size_t rank) const {
  require(shape(index).size() == rank, "input {} has shape {}, but must have rank {}", index,
          shape(index), rank);
}

void ReshapeCall::require_shape(size_t index, const Shape& wanted) const {
  require(shape(index) == wanted, "input {} has shape {}, but must have shape {}", index,
          shape(index), wanted);
}

void ReshapeCall::require_same_type(size_t like, size_t first, size_t last) const {
  for (size_t i = first; i < std::min(last, input_count()); ++i) {
    if (!has(i)) continue;
    require(type(i) == type(like), "inputs {} and {} must have the same type", like, i);
  }
}

void ReshapeCall::declare(size_t index, DType type, const Shape& shape) {
  if (index >= outputs_.size()) return;
  outputs_[index].placeholder = Tensor(type, shape, Buffer());
  outputs_[index].storage = Declaration::Storage::Fresh;
}

void ReshapeCall::declare_view(const Shape& shape) {
  outputs_[0].placeholder = at(0).tensor().placeholder().reshaped(shape);
  outputs_[0].storage = Declaration::Storage::View;
}

void ReshapeCall::allow_in_place(size_t index) {
  if (index < 32 && has(index)) in_place_ |= 1U << index;
}

const Tensor& RunCall::input(size_t index) const { return at(index).tensor(); }

Value RunCall::take(size_t index) {
  if (index >= 32 || (last_uses_ >> index & 1) == 0) return at(index);
  return std::exchange(at(index), Value());
}

bool RunCall::may_overwrite(size_t index) const {
  return index < 32 && (last_uses_ >> index & 1) != 0 && input(index).buffer().is_unique();
}

Tensor& RunCall::output(size_t index) { return outputs_[index]->tensor(); }

Tensor& RunCall::allocate(size_t index, DType type, const Shape& shape) {
  *outputs_[index] = temporary(type, shape);
  return output(index);
}

void RunCall::set_output(size_t index, Value value) {
  if (index < outputs_.size()) *outputs_[index] = std::move(value);
}

Tensor RunCall::temporary(DType type, const Shape& shape) const {
  Tensor tensor(type, shape, workspace_.borrow(byte_size(type, shape.count())));
  // Strings start empty, and the spare bits of a packed tensor's last byte are zero.
  if (is_in(type, kString | kPacked)) std::memset(tensor.raw(), 0, tensor.bytes());
  return tensor;
}

Tensor RunCall::converted(const Tensor& tensor, DType type) const {
  if (tensor.type() == type) return tensor;
  Tensor result = temporary(type, tensor.shape());
  convert(tensor.type(), tensor.raw(), type, result.raw(), tensor.size());
  return result;
}

Tensor converted(const Tensor& tensor, DType type) {
  if (tensor.type() == type) return tensor;
  Tensor result = Tensor::zeros(type, tensor.shape());
  convert(tensor.type(), tensor.raw(), type, result.raw(), tensor.size());
  return result;
}

}  // namespace onnxlet
