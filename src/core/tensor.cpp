#include "core/tensor.h"

#include <algorithm>
#include <cstring>

#include "core/error.h"

namespace onnxlet {

uint64_t byte_size(DType type, size_t count) { return (uint64_t{count} * bits_of(type) + 7) / 8; }

Tensor::Tensor() = default;
Tensor::Tensor(const Tensor&) = default;
Tensor::Tensor(Tensor&&) noexcept = default;
Tensor& Tensor::operator=(const Tensor&) = default;
Tensor& Tensor::operator=(Tensor&&) noexcept = default;
Tensor::~Tensor() = default;

Tensor::Tensor(DType type, const Shape& shape, Buffer buffer)
    : type_(type), size_(shape.count()), buffer_(std::move(buffer)), shape_(shape) {}

Tensor::Tensor(DType type, const Shape& shape)
    : Tensor(type, shape, Buffer(byte_size(type, shape.count()))) {
  if (type == DType::String) std::memset(raw(), 0, bytes());
}

Tensor Tensor::zeros(DType type, const Shape& shape) {
  Tensor tensor(type, shape);
  std::memset(tensor.raw(), 0, tensor.bytes());
  return tensor;
}

Tensor Tensor::copy_of(DType type, const Shape& shape, const void* elements) {
  Tensor tensor(type, shape);
  if (tensor.size() > 0) std::memcpy(tensor.raw(), elements, tensor.bytes());
  tensor.own_strings();
  return tensor;
}

Tensor Tensor::from_ints(Ints values) {
  return copy_of(DType::Int64, {std::ssize(values)}, values.data());
}

size_t Tensor::dim(int64_t axis) const {
  return static_cast<size_t>(shape_[resolve_axis(axis, rank())]);
}

Tensor Tensor::reshaped(const Shape& shape) const {
  Tensor view(type_, shape, buffer_);
  require(view.size_ == size_, "shape {} cannot hold the elements of {}", shape, shape_);
  return view;
}

Tensor Tensor::placeholder() const { return {type_, shape_, Buffer()}; }

Tensor Tensor::clone() const { return copy_of(type_, shape_, raw()); }

void Tensor::own_strings() {
  if (type_ != DType::String || !has_data()) return;
  uint64_t total = bytes();
  for (const std::string_view text : elements<std::string_view>()) total += text.size();
  Buffer owned(total);
  auto* view = owned.data<std::string_view>();
  char* next = owned.data<char>() + bytes();
  for (const std::string_view text : elements<std::string_view>()) {
    *view++ = {next, text.size()};
    next = std::copy(text.begin(), text.end(), next);
  }
  buffer_ = std::move(owned);
}

void* Tensor::checked_data(DType type) const {
  if (type != type_) reject("a tensor has type {} where {} is needed", type_, type);
  return buffer_.data<void>();
}

Tensor side_by_side(std::span<const Tensor> parts, const Shape& shape, size_t rows) {
  Tensor result(parts[0].type(), shape);
  std::byte* target = result.raw();
  for (size_t row = 0; row < rows; ++row) {
    for (const Tensor& part : parts) {
      const size_t bytes = part.bytes() / rows;
      std::memcpy(target, part.raw() + row * bytes, bytes);
      target += bytes;
    }
  }
  return result;
}

}  // namespace onnxlet
