// What an operator of two operands that broadcast computes, for any device.
#pragma once

#include <optional>

#include "core/functions.h"
#include "ops/op.h"

namespace onnxlet {

// Greater is Less with its operands swapped.
enum class OperandOrder : uint8_t { Given, Swapped };

class BinaryDescription : public Op {
 public:
  BinaryKind kind() const { return kind_; }
  bool is_swapped() const { return first_ == 1; }

  // The second input's shape, as it broadcasts to the output's.
  Shape second_shape(const Call& call) const;

 protected:
  BinaryDescription(NodeReader& node, BinaryKind kind, OperandOrder order);

  BinaryKind kind_;
  uint8_t first_;  // the input that is the first operand
  bool is_old_;

 private:
  bool broadcasts_ = false;
  std::optional<int64_t> axis_;
};

}  // namespace onnxlet
