// What MatMulNBits means, whichever device runs it, and onnxlet.GatherNBits, which is for an
// embedding table that is tied to its weights.
//
// GatherNBits has MatMulNBits's attributes and inputs 1 to 3, and indices as input 0. It gives the
// columns that they pick, in the type of the scales, and zeros for an index out of range.
#pragma once

#include "ops/op.h"

namespace onnxlet {

// The form of inputs 1 to 3: a matrix [depth, columns] of (code - zero point) * scale.
struct NBitWeights {
  enum Input : uint8_t { A, Codes, Scales, ZeroPoints, BlockIndices, Bias };

  explicit NBitWeights(NodeReader& node);

  size_t blocks() const { return (depth + block_size - 1) / block_size; }

  // Codes with an empty dimension stand for a matrix of zeros.
  bool are_omitted(const Call& call) const;

  void check(const ReshapeCall& call) const;

  // The block of each row, checked. Null if each is in its own anyway, as in GPTQ models without
  // activation order.
  const int32_t* block_indices(const Tensor& given) const;

  static TypeSet types_of(Input input);

  Shape shape_of(Input input, DType type) const;

  // Older models have their scales and zero points in one dimension.
  bool fits(Input input, DType type, const Shape& shape) const;

  size_t depth;
  size_t columns;
  size_t bits;
  size_t block_size;
};

class MatMulNBitsDescription : public Op {
 public:
  void reshape(ReshapeCall& call) override;

  void infer(InferCall& call) const override;

 protected:
  using enum NBitWeights::Input;

  explicit MatMulNBitsDescription(NodeReader& node);

  NBitWeights weights_;
  int64_t level_;  // of accuracy
};

class GatherNBitsDescription : public Op {
 public:
  void reshape(ReshapeCall& call) override;

 protected:
  explicit GatherNBitsDescription(NodeReader& node) : weights_(node) {}

  NBitWeights weights_;
};

}  // namespace onnxlet
