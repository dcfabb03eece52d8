#include "ops/elementwise/binary_description.h"

namespace onnxlet {
namespace {

using enum BinaryKind;

// Pads a shape with ones, so that its first axis meets axis `axis` of a tensor of rank `rank`.
Shape aligned_at(Shape shape, size_t axis, size_t rank) {
  while (axis + shape.size() < rank) shape.push_back(1);
  return shape;
}

}  // namespace

BinaryDescription::BinaryDescription(NodeReader& node, BinaryKind kind, OperandOrder order)
    : kind_(kind), first_(order == OperandOrder::Swapped ? 1 : 0), is_old_(node.opset() < 7) {
  if (kind == Mod) {
    const int64_t fmod = node.integer("fmod", 0);
    require(fmod == 0 || fmod == 1, "fmod is {}, but must be 0 or 1", fmod);
    if (fmod == 1) kind_ = Fmod;
  } else if (kind == ShiftLeft) {
    node.text("direction");
    if (node.choice("direction", "LEFT|RIGHT") == 1) kind_ = ShiftRight;
  }
  if (!is_old_ || kind == PRelu) return;
  broadcasts_ = node.flag("broadcast");
  if (node.has("axis")) axis_ = node.integer("axis");
}

// Before opset 7 only the second operand broadcasts, and it need not align with the last axis.
Shape BinaryDescription::second_shape(const Call& call) const {
  const Shape& first = call.shape(0);
  const Shape& second = call.shape(1);
  if (!is_old_) return second;
  if (kind_ == PRelu) {
    const bool is_per_channel = second.size() == 1 && first.size() > 1 && second[0] == first[1];
    if (is_per_channel) return aligned_at(second, 1, first.size());
  } else if (!broadcasts_) {
    require(first == second, "shapes {} and {} differ, and \"broadcast\" is not set", first,
            second);
  }
  if (second.count() == 1) return {};
  if (!axis_ || !broadcasts_) return second;
  const size_t axis = resolve_axis(*axis_, first.size());
  require(axis + second.size() <= first.size(), "shape {} does not fit in {} at axis {}", second,
          first, *axis_);
  return aligned_at(second, axis, first.size());
}

}  // namespace onnxlet
