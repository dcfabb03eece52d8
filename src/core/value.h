// What flows through a graph at run time.
#pragma once

#include <memory>
#include <vector>

#include "core/tensor.h"

namespace onnxlet {

// A tensor, a sequence, a map, or nothing. An optional is its value, or nothing.
// Asking for one kind when it is another throws.
class Value {
 public:
  enum class Kind : uint8_t { None, Tensor, Sequence, Map };

  Value();
  Value(Tensor tensor);
  Value(const Value&);
  Value(Value&&) noexcept;
  Value& operator=(const Value&);
  Value& operator=(Value&&) noexcept;
  ~Value();

  static Value sequence(std::vector<Value> items);
  // Keys and values are tensors of one dimension and the same length.
  static Value map(Tensor keys, Tensor values);

  Kind kind() const { return kind_; }
  bool is_none() const { return kind_ == Kind::None; }
  bool is_tensor() const { return kind_ == Kind::Tensor; }

  const Tensor& tensor() const {
    if (kind_ != Kind::Tensor) mismatch(Kind::Tensor);
    return tensor_;
  }
  Tensor& tensor() {
    if (kind_ != Kind::Tensor) mismatch(Kind::Tensor);
    return tensor_;
  }
  const std::vector<Value>& items() const;
  // Copies the list first if another value shares it.
  std::vector<Value>& mutable_items();
  const Tensor& map_keys() const;
  const Tensor& map_values() const;

  void reset();

 private:
  [[noreturn]] void mismatch(Kind wanted) const;

  Kind kind_ = Kind::None;
  std::shared_ptr<std::vector<Value>> items_;
  Tensor tensor_;
};

// With its article: "a sequence".
const char* name_of(Value::Kind kind);

}  // namespace onnxlet
