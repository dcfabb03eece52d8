#include "ops/quantized/integer_matmul_description.h"

#include <algorithm>

#include "ops/linear/product_shapes.h"

namespace onnxlet {

void IntegerMatMulDescription::reshape(ReshapeCall& call) {
  const DType type = check_types(call);
  auto [a, b, batch, result] = ProductShapes(call.shape(inputs_[kX]), call.shape(inputs_[kW]));
  depth_ = static_cast<size_t>(a.back());
  columns_ = static_cast<size_t>(b.back());
  product_ = batch;
  product_.push_back(a[a.size() - 2]);
  product_.push_back(b.back());
  a.back() = b[b.size() - 2] = b.back() = 1;

  // Rows are multiplied together as far as only A changes from one to the next.
  looped_axes_ = 0;
  for (uint8_t role = 0; role < kRoleCount; ++role) {
    const Shape strides = strides_of(call, Role{role}, role == kX ? a : b);
    for (size_t axis = 0; axis + 1 < strides.size(); ++axis) {
      if (product_[axis] > 1 && (strides[axis] == 0) == (role == kX)) {
        looped_axes_ = std::max(looped_axes_, axis + 1);
      }
    }
    strides_[role] = strides;
  }
  call.declare(0, type, result);
}

void IntegerMatMulDescription::infer(InferCall& call) const {
  call.declare(0, inferred_type(call),
               product_dims(call.dims(inputs_[kX]), call.dims(inputs_[kW])));
}

Shape IntegerMatMulDescription::strides_of(const ReshapeCall& call, Role role,
                                           const Shape& operand) const {
  if (role == kX || role == kW) return broadcast_strides(operand, product_);
  Shape shape = call.has(inputs_[role]) ? call.shape(inputs_[role]) : Shape();
  if (shape.count() == 1) shape = {};
  // Zero points go with their operand, and do not change along a sum. So do the standard's
  // scales.
  const bool scales_product = (role == kXScale || role == kWScale) && &inputs_ != &kQLinear;
  Shape most = product_;
  if (role != kOffset && role != kBias && !scales_product) {
    if (shape.size() == 1 && !goes_by_column(role)) shape.push_back(1);
    most[most.size() - (goes_by_column(role) ? 2 : 1)] = 1;
  }
  bool fits = shape.size() <= most.size();
  for (size_t i = 1; fits && i <= shape.size(); ++i) {
    fits = shape[shape.size() - i] == 1 || shape[shape.size() - i] == most[most.size() - i];
  }
  require(fits, "{} has shape {}, which does not broadcast to {}", name_of(role), shape, most);
  return broadcast_strides(shape, most);
}

}  // namespace onnxlet
