// What MoE and QMoE mean, whichever device runs them. Each token goes to the experts with its
// largest router scores, and its result is the weighted sum of theirs. An expert is two matrix
// products with an activation between them.
#pragma once

#include "core/functions.h"
#include "ops/op.h"

namespace onnxlet {

// One of the two products. Each of its inputs has the experts along its first axis, and the
// weights are [experts, columns, depth].
struct ExpertLayer {
  enum Part : uint8_t { kWeights, kScales, kZeroPoints, kBias, kParts };
  // The input of a part that the operator does not have.
  static constexpr size_t kAbsent = kOpen;
  static constexpr size_t kMostDepth = 1 << 30;

  // Whether the sizes are possible: codes fill whole bytes.
  bool has_valid_depth() const;
  // Sets `experts` and `depth`, or `experts` and `columns`, from the weights and the other size.
  void measure(const Shape& weights, size_t known, size_t& unknown);
  Shape shape_of(size_t part) const;
  // Older models give the same weights the shape [experts, depth, columns].
  bool fits(size_t part, const Shape& shape) const;
  TypeSet types_of(size_t part) const;

  size_t inputs[kParts];
  size_t bits = 0;        // of a weight's code, or 0 for floats
  size_t block_size = 0;  // of the codes with one scale, or 0 for a whole column
  int64_t accuracy_level = 0;
  // The input whose second axis is sure to count the columns: the scales or the bias, if any.
  size_t columns_input = 0;

  size_t experts = 0;
  size_t columns = 0;
  size_t depth = 0;
};

class MoEDescription : public Op {
 public:
  MoEDescription(NodeReader& node, bool is_quantized);

  void reshape(ReshapeCall& call) override;

 protected:
  static constexpr size_t kTokens = 0;
  static constexpr size_t kScores = 1;
  // If given, these weigh the chosen experts, in place of the softmax of the scores.
  static constexpr size_t kShares = 14;

  // How the first product's columns hold the gates and the numbers that they multiply.
  enum class Gating : uint8_t { None, Interleaved, Halves };

  size_t chosen_;    // experts for each token
  bool normalizes_;  // so that the shares of a token's experts sum to 1
  // Gated, it is activation(min(gate, limit)) * (clamp(other, -limit, limit) + offset).
  Activation activation_;
  Gating gating_ = Gating::None;
  float limit_ = 0;
  float offset_ = 0;
  ExpertLayer layers_[2];
  size_t tokens_ = 0;

 private:
  void read_activation(NodeReader& node);
  void read_quantization(NodeReader& node);
};

}  // namespace onnxlet
