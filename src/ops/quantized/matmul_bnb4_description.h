// What MatMulBnb4 means, whichever device runs it. Its weights are N x K, in one of the two 4-bit
// formats of bitsandbytes, and their blocks run on from one row into the next.
#pragma once

#include <array>

#include "ops/op.h"

namespace onnxlet {

class MatMulBnb4Description : public Op {
 public:
  explicit MatMulBnb4Description(NodeReader& node);

  void reshape(ReshapeCall& call) override;

  void infer(InferCall& call) const override;

 protected:
  size_t depth() const { return is_transposed_ ? k_ : n_; }
  size_t columns() const { return is_transposed_ ? n_ : k_; }

  size_t k_;
  size_t n_;
  size_t block_size_;
  bool is_transposed_;
  const std::array<float, 16>& numbers_;  // that the codes stand for
};

}  // namespace onnxlet
