// A dense row-major tensor. Copies share their elements.
#pragma once

#include <span>
#include <string_view>

#include "core/buffer.h"
#include "core/dtype.h"
#include "core/shape.h"

namespace onnxlet {

// The bytes that `count` elements take.
uint64_t byte_size(DType type, size_t count);

// Booleans are bytes that hold 0 or 1. Strings are std::string_views of characters that follow
// them in the buffer, so code that only moves elements needs no case for them.
class Tensor {
 public:
  Tensor();
  // Uninitialised, except that strings start empty.
  Tensor(DType type, const Shape& shape);
  // On a buffer that is large enough. Without one it is a placeholder: a type and a shape alone.
  Tensor(DType type, const Shape& shape, Buffer buffer);
  Tensor(const Tensor&);
  Tensor(Tensor&&) noexcept;
  Tensor& operator=(const Tensor&);
  Tensor& operator=(Tensor&&) noexcept;
  ~Tensor();

  static Tensor zeros(DType type, const Shape& shape);
  static Tensor copy_of(DType type, const Shape& shape, const void* elements);
  static Tensor from_ints(Ints values);
  template <class T>
  static Tensor scalar(T value) {
    return copy_of(dtype_of<T>(), {}, &value);
  }

  DType type() const { return type_; }
  const Shape& shape() const { return shape_; }
  size_t rank() const { return shape_.size(); }
  // A negative axis counts from the end. Throws if there is no such axis.
  size_t dim(int64_t axis) const;
  size_t size() const { return size_; }
  size_t bytes() const { return static_cast<size_t>(byte_size(type_, size_)); }

  bool has_data() const { return static_cast<bool>(buffer_); }
  const Buffer& buffer() const { return buffer_; }
  std::byte* raw() { return buffer_.data(); }
  const std::byte* raw() const { return buffer_.data(); }

  // The elements. Throws unless T is their type; raw() does not look.
  template <class T>
  T* data() {
    return static_cast<T*>(checked_data(dtype_of<T>()));
  }
  template <class T>
  const T* data() const {
    return static_cast<const T*>(checked_data(dtype_of<T>()));
  }
  template <class T>
  std::span<T> elements() {
    return {data<T>(), size_};
  }
  template <class T>
  std::span<const T> elements() const {
    return {data<T>(), size_};
  }

  // The same elements under another shape. Throws if their number differs.
  Tensor reshaped(const Shape& shape) const;
  Tensor placeholder() const;
  Tensor clone() const;

  // Copies the characters that a string tensor's elements point at into its own buffer.
  void own_strings();

 private:
  void* checked_data(DType type) const;

  DType type_ = DType::Undefined;
  size_t size_ = 0;
  Buffer buffer_;
  Shape shape_;
};

// Each of its `rows` is made of one row of every part. There is at least one part.
Tensor side_by_side(std::span<const Tensor> parts, const Shape& shape, size_t rows);

}  // namespace onnxlet
