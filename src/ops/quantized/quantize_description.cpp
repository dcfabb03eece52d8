#include "ops/quantized/quantize_description.h"

#include <algorithm>

namespace onnxlet {
namespace {

DType optional_type(NodeReader& node, const char* name) {
  return node.integer(name, 0) == 0 ? DType::Undefined : node.type(name);
}

}  // namespace

LinearDescription::LinearDescription(NodeReader& node) {
  if (node.opset() >= 13) axis_ = node.integer("axis", 1);
  if (node.opset() >= 21) block_size_ = node.integer("block_size", 0);
  require(block_size_ >= 0, "block_size is {}, but may not be negative", block_size_);
}

void LinearDescription::place_grid(ReshapeCall& call) {
  const Shape& x = call.shape(0);
  const Shape& scale = call.shape(1);
  call.require_type(1, kRealTypes | types(DType::Int32, DType::Float8e8m0));
  const bool is_uniform = scale.count() == 1 && (scale.size() <= 1 || block_size_ == 0);
  const Shape& zero = call.has(2) ? call.shape(2) : scale;
  require(zero == scale || (is_uniform && zero.count() == 1),
          "the zero point has shape {}, but the scale has shape {}", zero, scale);
  blocks_.length = blocks_.block = x.count();
  blocks_.inner = 1;
  blocks_.is_blocked = true;
  if (is_uniform) return;
  const size_t axis = resolve_axis(axis_, x.size());
  blocks_.length = x[axis];
  blocks_.inner = x.count(axis + 1);
  blocks_.is_blocked = block_size_ > 0;
  blocks_.block = std::clamp<int64_t>(block_size_, 1, std::max<int64_t>(x[axis], 1));
  Shape wanted = blocks_.is_blocked ? x : Shape{0};
  wanted[blocks_.is_blocked ? axis : 0] = blocks_.count();
  require(scale == wanted, "the scale has shape {}, but axis {} of the input needs {}", scale, axis,
          wanted);
}

QuantizeDescription::QuantizeDescription(NodeReader& node) : LinearDescription(node) {
  const int opset = node.opset();
  if (opset >= 19) rounding_.saturate = node.flag("saturate", true);
  if (opset >= 21) type_ = optional_type(node, "output_dtype");
  if (opset >= 23) precision_ = optional_type(node, "precision");
  require(precision_ == DType::Undefined || is_in(precision_, kFloats), "precision may not be {}",
          precision_);
}

void QuantizeDescription::reshape(ReshapeCall& call) {
  place_grid(call);
  const DType implied = type_ == DType::Undefined ? DType::Uint8 : type_;
  const DType type = call.has(2) ? call.type(2) : implied;
  require(type_ == DType::Undefined || type_ == type,
          "output_dtype is {}, but the zero point has type {}", type_, type);
  require(is_in(type, kQuantized), "the output may not have type {}", type);
  call.declare(0, type, call.shape(0));
}

void QuantizeDescription::infer(InferCall& call) const {
  const DType implied = type_ == DType::Undefined ? DType::Uint8 : type_;
  call.declare(0, call.has(2) ? call.type(2) : implied, call.dims(0));
}

DequantizeDescription::DequantizeDescription(NodeReader& node) : LinearDescription(node) {
  if (node.opset() >= 23) type_ = optional_type(node, "output_dtype");
}

void DequantizeDescription::reshape(ReshapeCall& call) {
  place_grid(call);
  call.require_same_type(0, 2);
  const DType type = type_ == DType::Undefined ? call.type(1) : type_;
  require(is_in(type, kRealTypes), "the output may not have type {}", type);
  call.declare(0, type, call.shape(0));
}

void DequantizeDescription::infer(InferCall& call) const {
  call.declare(0, type_ == DType::Undefined ? call.type(1) : type_, call.dims(0));
}

}  // namespace onnxlet
