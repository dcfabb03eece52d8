// Sums of products of tensors whose axes have labels: Einsum, as matrix products.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ops/call.h"

namespace onnxlet {

class Contraction {
 public:
  // Takes an equation as Einsum's attribute has it.
  explicit Contraction(std::string_view equation);

  size_t operand_count() const { return terms_.size(); }

  // Checks the operands' shapes against the equation, and returns that of the result.
  Shape plan(std::span<const Shape> shapes);

  // The operands have the planned shapes, and one type, which is not a half.
  Tensor operator()(const RunCall& call, std::span<const Tensor> operands) const;

  // Whether no planned size is 0. Otherwise the result is all zeros, and is not to be evaluated.
  bool has_terms() const;

  // See contraction_evaluation.h.
  template <class Device>
  class Evaluation;

 private:
  static constexpr size_t kMostLabels = 52 + kMaxRank;

  // A letter is a label, and '.' stands for the ellipsis.
  std::vector<std::string> terms_;
  std::string result_term_;

  // Labels are numbered so that the result's come first, and in its order.
  std::vector<Shape> labels_;  // for each axis of each operand
  std::vector<int64_t> sizes_;
  Shape result_shape_;
};

}  // namespace onnxlet
