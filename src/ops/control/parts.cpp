#include "ops/control/parts.h"

#include <algorithm>
#include <cstring>

#include "core/elements.h"
#include "core/error.h"
#include "ops/call.h"

namespace onnxlet {
namespace {

void copy_elements(const Tensor& source, size_t from, Tensor& target, size_t to, size_t count) {
  const DType type = target.type();
  if (const size_t size = size_of(type)) {
    if (count > 0) std::memcpy(target.raw() + to * size, source.raw() + from * size, count * size);
    return;
  }
  for (size_t i = 0; i < count; ++i) {
    store_bits(type, target.raw(), to + i, load_bits(type, source.raw(), from + i));
  }
}

}  // namespace

Tensor new_tensor(DType type, const Shape& shape, Workspace& workspace) {
  return RunCall({}, 0, {}, workspace).temporary(type, shape);
}

Tensor cut_part(const Tensor& whole, size_t axis, size_t start, size_t length,
                Workspace& workspace) {
  Shape shape = whole.shape();
  shape[axis] = length;
  Tensor part = new_tensor(whole.type(), shape, workspace);
  const size_t run = shape.count(axis);
  const size_t pitch = whole.shape().count(axis);
  size_t from = start * shape.count(axis + 1);
  for (size_t to = 0; to < part.size(); to += run, from += pitch) {
    copy_elements(whole, from, part, to, run);
  }
  part.own_strings();
  return part;
}

Tensor cut_layer(const Tensor& whole, size_t axis, size_t position, Workspace& workspace) {
  Shape shape = whole.shape();
  shape.erase(axis);
  return cut_part(whole, axis, position, 1, workspace).reshaped(shape);
}

void put_part(const Tensor& part, Tensor& whole, size_t axis, size_t start) {
  if (part.size() == 0) return;
  const Shape& shape = whole.shape();
  const size_t run = part.size() / shape.count(0, axis);
  const size_t pitch = shape.count(axis);
  size_t to = start * shape.count(axis + 1);
  for (size_t from = 0; from < part.size(); from += run, to += pitch) {
    copy_elements(part, from, whole, to, run);
  }
}

Stack::Stack(const Tensor& expected_layer) : layer_(expected_layer) {}
Stack::Stack(const Stack&) = default;
Stack::~Stack() = default;

void Stack::push(const Tensor& layer, Workspace& workspace) {
  if (count_ == 0) layer_ = layer.placeholder();
  require(layer.type() == layer_.type() && layer.shape() == layer_.shape(),
          "a scan output changes from {} {} to {} {}", layer_.type(), layer_.shape(), layer.type(),
          layer.shape());
  const size_t used = count_ * layer.size();
  const int64_t needed =
      Shape{static_cast<int64_t>(count_ + 1), static_cast<int64_t>(layer.size())}.count();
  if (count_ == 0 || needed > storage_.size()) {
    Tensor larger =
        new_tensor(layer.type(), {std::min<int64_t>(needed + used, kMaxElements)}, workspace);
    copy_elements(storage_, 0, larger, 0, used);
    storage_ = std::move(larger);
  }
  copy_elements(layer, 0, storage_, used, layer.size());
  if (layer.type() == DType::String) string_owners_.push_back(layer);
  ++count_;
}

Tensor Stack::finish(int64_t axis, bool is_reversed, Workspace& workspace) const {
  // Without layers, their rank may be unknown.
  const size_t rank = layer_.rank() + 1;
  const size_t place = count_ == 0 && rank == 1 ? 0 : resolve_axis(axis, rank);
  Shape shape = layer_.shape();
  shape.insert(place, count_);
  Tensor whole = new_tensor(layer_.type(), shape, workspace);
  Tensor layer = new_tensor(layer_.type(), count_ > 0 ? layer_.shape() : Shape(), workspace);
  for (size_t i = 0; i < count_; ++i) {
    copy_elements(storage_, i * layer.size(), layer, 0, layer.size());
    put_part(layer, whole, place, is_reversed ? count_ - 1 - i : i);
  }
  whole.own_strings();
  return whole;
}

}  // namespace onnxlet
