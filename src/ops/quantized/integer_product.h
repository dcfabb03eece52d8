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

#include "core/functions.h"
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

  // The elements that one product takes of each input.
  struct Place {
    size_t start = 0;
    size_t column_step = 0;
  };
  using Places = std::array<Place, kRoleCount>;

  // Whether the activation only bounds its input.
  static bool clamps(const Activation& activation) {
    return activation.kind == Activation::Kind::Relu || activation.kind == Activation::Kind::Clip;
  }

 protected:
  IntegerProduct(NodeReader& node, const Signature& signature);

  static const char* name_of(Role role);
  // Whether the role may have a value for each column.
  static bool goes_by_column(Role role) { return role == kWZero || role >= kWScale; }

  // Checks the types of all inputs, and returns that of the output.
  DType check_types(const ReshapeCall& call) const;

  DType inferred_type(const InferCall& call) const;

  const Signature& inputs_;
  Activation activation_;
  DType real_type_ = DType::Float32;  // of the scales, the bias and `real`
};

}  // namespace onnxlet
