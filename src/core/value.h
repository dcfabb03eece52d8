// What flows through a graph at run time.
#pragma once

#include <memory>
#include <vector>

#include "core/tensor.h"

namespace onnxlet {

// Room for a key-value cache [batch, heads, length, depth] to grow along its length. The values
// that share it each see the first rows of every head, so rows may be added while they live.
struct Reserve {
  Tensor slots;     // its type may be wider than the values'
  size_t used = 0;  // the greatest length that a value has had
};

// A buffer on an accelerator, by the number that the host knows it by. gpu/layout.h explains the
// other fields, which are 0 for a tensor that lies there as it would on the host.
struct Remote {
  uint32_t id;
  uint32_t overflow_flag = 0;
  size_t heads = 0;
  size_t pitch = 0;
  size_t used = 0;
};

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

  // A tensor with the type and shape of `header`, whose elements lie in a reserve.
  static Value reserved(Tensor header, std::shared_ptr<Reserve> reserve);

  // A tensor with the type and shape of `header`, whose last axis runs through those of `parts`.
  static Value joined(Tensor header, std::vector<Tensor> parts);

  Kind kind() const { return kind_; }
  bool is_none() const { return kind_ == Kind::None; }
  bool is_tensor() const { return kind_ == Kind::Tensor; }

  // These copy the elements out of a reserve or out of parts, and let go of those.
  const Tensor& tensor() const;
  Tensor& tensor();
  // For the type and shape alone. It never copies.
  const Tensor& header() const {
    if (kind_ != Kind::Tensor) mismatch(Kind::Tensor);
    return tensor_;
  }
  const std::shared_ptr<Reserve>& reserve() const { return reserve_; }
  // Empty unless it is joined.
  std::span<const Tensor> parts() const { return parts_; }

  // Whether the caller keeps this in the runtime between runs, so that a reserve would pay.
  bool is_resident() const { return is_resident_; }
  void mark_resident() { is_resident_ = true; }

  // The elements on an accelerator, if they are there. Where they are only there, the tensor is a
  // placeholder.
  const std::shared_ptr<Remote>& remote() const { return remote_; }
  void set_remote(std::shared_ptr<Remote> remote);
  bool is_on_host() const { return !remote_ || tensor_.has_data(); }

  const std::vector<Value>& items() const;
  // Copies the list first if another value shares it.
  std::vector<Value>& mutable_items();
  const Tensor& map_keys() const;
  const Tensor& map_values() const;

  void reset();

 private:
  [[noreturn]] void mismatch(Kind wanted) const;
  void leave_reserve() const;
  void join_parts() const;

  Kind kind_ = Kind::None;
  bool is_resident_ = false;
  std::shared_ptr<std::vector<Value>> items_;
  std::shared_ptr<Remote> remote_;
  mutable std::shared_ptr<Reserve> reserve_;
  mutable std::vector<Tensor> parts_;
  mutable Tensor tensor_;
};

// With its article: "a sequence".
const char* name_of(Value::Kind kind);

}  // namespace onnxlet
