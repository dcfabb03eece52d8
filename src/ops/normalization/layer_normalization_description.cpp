#include "ops/normalization/layer_normalization_description.h"

#include <algorithm>

namespace onnxlet {

void LayerNormalizationDescription::reshape(ReshapeCall& call) {
  const Shape& x = call.shape(0);
  const size_t axis = resolve_axis(axis_, x.size());
  call.require_type(1, kFloats);
  if (is_centered_) call.require_same_type(0, 1);
  axes_ = axis_range(axis, x.size());
  length_ = x.count(axis);
  has_row_operands_ = length_ > 0;
  for (size_t i = 1; i < call.input_count(); ++i) {
    if (!call.has(i)) continue;
    const Shape& shape = call.shape(i);
    broadcast_strides(shape, x);
    const size_t leading = shape.size() - std::min(shape.size(), x.size() - axis);
    has_row_operands_ &= shape.count() == length_ && shape.count(leading) == length_;
  }
  call.declare(0, call.type(1), x);
  call.declare(1, stash_type_, reduced_shape(x, axes_));
  call.declare(2, stash_type_, reduced_shape(x, axes_));
}

void LayerNormalizationDescription::infer(InferCall& call) const {
  call.declare(0, call.type(is_centered_ ? 0 : 1), call.dims(0));
}

LayerNormalizationDescription::LayerNormalizationDescription(NodeReader& node, bool is_centered)
    : is_centered_(is_centered),
      axis_(node.integer("axis", -1)),
      epsilon_(node.real("epsilon", 1e-5F)),
      stash_type_(node.type("stash_type", DType::Float32)) {
  require(is_in(stash_type_, kFloats), "stash_type may not be {}", stash_type_);
  // onnxruntime's own forms of these take any further attribute.
  if (node.node().is("SimplifiedLayerNormalization") || node.opset() < 17) {
    for (const Attribute& attribute : node.node().attributes) node.ignore(attribute.name.c_str());
  }
}

}  // namespace onnxlet
