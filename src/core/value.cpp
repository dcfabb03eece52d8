#include "core/value.h"

#include <cstring>

#include "core/elements.h"
#include "core/error.h"

namespace onnxlet {

Value::Value() = default;
Value::Value(Tensor tensor) : kind_(Kind::Tensor), tensor_(std::move(tensor)) {}
Value::Value(const Value&) = default;
Value::Value(Value&&) noexcept = default;
Value& Value::operator=(const Value&) = default;
Value& Value::operator=(Value&&) noexcept = default;
Value::~Value() = default;

Value Value::sequence(std::vector<Value> items) {
  Value value;
  value.items_ = std::make_shared<std::vector<Value>>(std::move(items));
  value.kind_ = Kind::Sequence;
  return value;
}

Value Value::map(Tensor keys, Tensor values) {
  require(keys.rank() == 1 && keys.shape() == values.shape(), "a map has {} keys and {} values",
          keys.size(), values.size());
  Value value = sequence({std::move(keys), std::move(values)});
  value.kind_ = Kind::Map;
  return value;
}

Value Value::reserved(Tensor header, std::shared_ptr<Reserve> reserve) {
  Value value(std::move(header));
  value.reserve_ = std::move(reserve);
  return value;
}

Value Value::joined(Tensor header, std::vector<Tensor> parts) {
  Value value(std::move(header));
  value.parts_ = std::move(parts);
  return value;
}

void Value::set_remote(std::shared_ptr<Remote> remote) { remote_ = std::move(remote); }

const Tensor& Value::tensor() const {
  if (kind_ != Kind::Tensor) mismatch(Kind::Tensor);
  if (reserve_) leave_reserve();
  if (!parts_.empty()) join_parts();
  return tensor_;
}

Tensor& Value::tensor() {
  std::as_const(*this).tensor();
  return tensor_;
}

void Value::leave_reserve() const {
  const Tensor& slots = reserve_->slots;
  Tensor dense(tensor_.type(), tensor_.shape());
  const size_t heads = dense.size() > 0 ? dense.shape().count(0, 2) : 0;
  for (size_t head = 0; head < heads; ++head) {
    const std::byte* source = slots.raw() + slots.bytes() / heads * head;
    std::byte* target = dense.raw() + dense.bytes() / heads * head;
    if (slots.type() == dense.type()) {
      std::memcpy(target, source, dense.bytes() / heads);
    } else {
      convert_elements(slots.type(), source, dense.type(), target, dense.size() / heads);
    }
  }
  tensor_ = std::move(dense);
  reserve_.reset();
}

void Value::join_parts() const {
  tensor_ = side_by_side(parts_, tensor_.shape(), tensor_.size() / tensor_.dim(-1));
  parts_.clear();
}

const std::vector<Value>& Value::items() const {
  if (kind_ != Kind::Sequence) mismatch(Kind::Sequence);
  return *items_;
}

std::vector<Value>& Value::mutable_items() {
  const std::vector<Value>& shared = items();
  if (items_.use_count() > 1) *this = sequence(shared);
  return *items_;
}

const Tensor& Value::map_keys() const {
  if (kind_ != Kind::Map) mismatch(Kind::Map);
  return items_->front().tensor();
}

const Tensor& Value::map_values() const {
  if (kind_ != Kind::Map) mismatch(Kind::Map);
  return items_->back().tensor();
}

void Value::reset() {
  kind_ = Kind::None;
  items_.reset();
  if (remote_) remote_.reset();
  if (reserve_) reserve_.reset();
  if (!parts_.empty()) parts_.clear();
  // Moving out drops the buffer and skips writing a shape that nothing will read.
  const Tensor dropped = std::move(tensor_);
}

void Value::mismatch(Kind wanted) const {
  reject("found {} where {} is needed", name_of(kind_), name_of(wanted));
}

const char* name_of(Value::Kind kind) {
  constexpr const char* kNames[] = {"no value", "a tensor", "a sequence", "a map"};
  return kNames[static_cast<size_t>(kind)];
}

}  // namespace onnxlet
