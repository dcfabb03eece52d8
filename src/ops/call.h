// What an operator sees of its inputs and outputs when it is reshaped and run.
#pragma once

#include <span>
#include <vector>

#include "core/value.h"
#include "core/workspace.h"

namespace onnxlet {

// Asking for an input that is left out throws.
class Call {
 public:
  // Null for an input that is left out.
  using Inputs = std::span<Value* const>;

  size_t input_count() const { return inputs_.size(); }
  bool has(size_t index) const { return index < inputs_.size() && inputs_[index] != nullptr; }
  DType type(size_t index) const;
  const Shape& shape(size_t index) const;
  // Those of a joined value. Asking for its elements joins them.
  std::span<const Tensor> parts(size_t index) const { return at(index).parts(); }

 protected:
  explicit Call(Inputs inputs) : inputs_(inputs) {}
  Value& at(size_t index) const;

 private:
  Inputs inputs_;
};

// What `reshape` says of an output.
struct Declaration {
  enum class Storage : uint8_t { Undeclared, Fresh, View };
  Storage storage = Storage::Undeclared;
  Tensor placeholder;
};

class ReshapeCall : public Call {
 public:
  ReshapeCall(Inputs inputs, std::span<Declaration> outputs) : Call(inputs), outputs_(outputs) {}

  // An input's elements. Reading them makes the operator reshape again when they change. For a
  // placeholder, it throws Unsupported.
  const Tensor& input(size_t index);
  std::vector<int64_t> ints(size_t index);

  // Checks that name the input.
  void require_type(size_t index, TypeSet allowed) const;
  void require_rank(size_t index, size_t rank) const;
  void require_shape(size_t index, const Shape& shape) const;
  // Those from `first` up to `last` that are present have the type of input `like`.
  void require_same_type(size_t like, size_t first, size_t last = SIZE_MAX) const;

  size_t output_count() const { return outputs_.size(); }
  // An output past the node's last is ignored, so optional ones need no test.
  void declare(size_t index, DType type, const Shape& shape);
  // The first output is the first input's elements under another shape.
  void declare_view(const Shape& shape);
  // The first output may take the memory of this input, or of one of its parts, if that has the
  // same type and number of elements.
  void allow_in_place(size_t index);

 private:
  friend class Reshaper;
  std::span<Declaration> outputs_;
  uint32_t inputs_read_ = 0;  // the top bit stands for all later inputs
  uint32_t in_place_ = 0;
};

class RunCall : public Call {
 public:
  RunCall(Inputs inputs, uint32_t last_uses, std::span<Value* const> outputs, Workspace& workspace)
      : Call(inputs), last_uses_(last_uses), outputs_(outputs), workspace_(workspace) {}

  const Tensor& input(size_t index) const;
  const Value& value(size_t index) const { return at(index); }
  // An input, moved if nothing reads it later. Do not ask for it again.
  Value take(size_t index);
  // Whether nothing reads the input later, and nothing else shares its memory.
  bool may_overwrite(size_t index) const;

  size_t output_count() const { return outputs_.size(); }
  // A declared output, not yet initialised. Strings may point at those of inputs and of the
  // operator; for any others, call own_strings().
  Tensor& output(size_t index = 0);
  // For outputs that were not declared.
  Tensor& allocate(size_t index, DType type, const Shape& shape);
  // An output past the node's last is ignored. Strings must be owned.
  void set_output(size_t index, Value value);

  Workspace& workspace() const { return workspace_; }
  // An uninitialised tensor from the pool.
  Tensor temporary(DType type, const Shape& shape) const;
  // The tensor itself if it has this type, else a temporary with its numbers converted.
  Tensor converted(const Tensor& tensor, DType type) const;

 private:
  uint32_t last_uses_;
  std::span<Value* const> outputs_;
  Workspace& workspace_;
};

// RunCall::converted for use outside a run, as when packing weights.
Tensor converted(const Tensor& tensor, DType type);

}  // namespace onnxlet
