// The inputs of an integer product, as the CPU's kernels take them.
#pragma once

#include "kernels/int8/integer_gemm.h"
#include "ops/quantized/integer_product.h"

namespace onnxlet {

class IntegerOperands {
 public:
  using Role = IntegerProduct::Role;
  using Places = IntegerProduct::Places;

  IntegerOperands(const IntegerProduct::Signature& inputs, const Activation& activation)
      : inputs_(inputs), activation_(activation) {}

  // Null if the input is left out.
  const std::byte* elements(const RunCall& call, const Places& places, Role role) const;
  // The first of them.
  double value(const RunCall& call, const Places& places, Role role, double otherwise) const;

  // Whether the weights and their zero points are constants that fit each other. If so, `key` gets
  // what tells these zero points from others.
  bool can_pack(const NodeReader& node, size_t columns, std::string& key) const;

  // For rows of `columns` outputs at `target`. It points into `scratch`.
  IntegerEpilogue epilogue(RunCall& call, const Places& places, size_t columns, std::byte* target,
                           Buffer& scratch) const;
  // Applies an activation that the epilogue does not.
  void finish(RunCall& call) const;

 private:
  const IntegerProduct::Signature& inputs_;
  const Activation& activation_;
};

}  // namespace onnxlet
