// What MatMul, Gemm and onnxruntime's FusedMatMul mean, whichever device runs them.
//
// Passes make onnxlet.MatMul of a float32 MatMul or Gemm: y = activation(alpha a b + bias +
// residual), with the bias as input 2 and the residual as input 3. It has Gemm's `alpha` and
// `transB`. A bias that is not [N] must broadcast to the product.
#pragma once

#include <utility>
#include "ops/linear/fused_tail.h"

namespace onnxlet {

// How an operand is turned before it is multiplied. A vector stays as it is.
struct Turn {
  // Axis i of the turned operand is axis order[i] of the given one.
  Shape order(size_t rank) const;
  Shape of(const Shape& shape) const { return shape.permuted(order(shape.size())); }

  bool matrix = false;
  bool batch = false;  // the first axis goes behind the batch axes
};

class MatMulDescription : public Op {
 public:
  enum class Form : uint8_t { Standard, Gemm, Microsoft, WithEpilogue };

  static constexpr TypeSet kTypes =
      kFloats | types(DType::Int32, DType::Int64, DType::Uint32, DType::Uint64);

  void reshape(ReshapeCall& call) override;

  void infer(InferCall& call) const override;

  std::optional<double> steps_per_result(const InferCall& call) const override;

 protected:
  MatMulDescription(NodeReader& node, Form form);

  // A plain product, for the operators that are made of one.
  explicit MatMulDescription(bool transposes_b) : b_turn_{transposes_b} {}

  bool adds_c(const Call& call) const { return call.has(2) && beta_ != 0; }

  // Where the operands of one product of the batch start.
  std::pair<size_t, size_t> offsets(size_t index) const;

  bool is_gemm_ = false;
  Turn a_turn_;
  Turn b_turn_;
  float alpha_ = 1;
  float beta_ = 1;
  FusedTail tail_;

  // `reshape` leaves a batch of products [rows, depth] x [depth, columns] of the turned operands.
  size_t rows_ = 0;
  size_t depth_ = 0;
  size_t columns_ = 0;
  size_t a_size_ = 0;  // of one of A's own matrices
  Shape batch_;
  Shape a_steps_;  // in matrices
  Shape b_steps_;
};

}  // namespace onnxlet
