// What matrix products and convolutions of int8 and uint8 values share:
//
//   sum  = (x - x_zero) (w - w_zero) + offset
//   real = activation(sum * x_scale * w_scale + bias)
//   y    = round(real / y_scale) + y_zero
//
// The output is `sum` if there is no w_scale, `real` if there is no y_scale, and otherwise y.
// onnxlet.QuantizedMatMul and onnxlet.QuantizedConv take their inputs in the order of Role, and an
// activation. With a y_scale, that must be Relu or Clip, and the scale positive.
// QuantizedMatMul's scales, offset and bias all broadcast to the product.
#pragma once

#include <array>

#include "kernels/elementwise/activation.h"
#include "kernels/int8/integer_gemm.h"
#include "ops/op.h"

namespace onnxlet {

class IntegerProduct : public Op {
 public:
  enum Role : uint8_t {
    kX,
    kW,
    kXZero,
    kWZero,
    kXScale,
    kYScale,
    kYZero,
    kWScale,
    kOffset,
    kBias,
    kRoleCount
  };

  // Which input of a node has each role.
  using Signature = std::array<uint8_t, kRoleCount>;
  static constexpr uint8_t kNone = 255;
  static constexpr Signature kAllRoles = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9};
  static constexpr Signature kQLinear = {0, 3, 2, 5, 1, 6, 7, 4, 8, kNone};

  const char* kernel() const override { return kernel_; }

 protected:
  IntegerProduct(NodeReader& node, const Signature& signature);

  static const char* name_of(Role role);
  // Whether the role may have a value for each column.
  static bool goes_by_column(Role role) { return role == kWZero || role >= kWScale; }

  // Checks the types of all inputs, and returns that of the output.
  DType check_types(const ReshapeCall& call) const;

  DType inferred_type(const InferCall& call) const;

  // The elements that one product takes of each input.
  struct Place {
    size_t start = 0;
    size_t column_step = 0;
  };
  using Places = std::array<Place, kRoleCount>;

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

  const Signature& inputs_;
  const char* kernel_ = "";

 private:
  bool clamps() const;

  Activation activation_;
};

}  // namespace onnxlet
