#include "ops/quantized/gather_block_quantized_description.h"

#include "ops/movement/indices.h"
#include "ops/quantized/block_quantized.h"

namespace onnxlet {

GatherBlockQuantizedDescription::GatherBlockQuantizedDescription(NodeReader& node)
    : gather_axis_(node.integer("gather_axis", 0)),
      quantize_axis_(node.integer("quantize_axis", 1)),
      bits_(read_bits(node)) {
  if (const int64_t size = node.integer("block_size", 128); size != 0) {
    block_size_ = checked_block_size(size);
  }
}

void GatherBlockQuantizedDescription::reshape(ReshapeCall& call) {
  call.require_type(Indices, kIndexTypes);
  call.require_type(Scales, kHalves | types(DType::Float32));
  shape_ = call.shape(Data);
  axis_ = resolve_axis(gather_axis_, shape_.size());
  block_axis_ = resolve_axis(quantize_axis_, shape_.size());
  code_type_ = call.type(Data);
  const bool is_bytes = code_type_ == DType::Uint8;
  if (is_bytes && bits_ < 8) code_type_ = bits_ == 2 ? DType::Uint2 : DType::Uint4;
  const auto per_element = static_cast<int64_t>(is_bytes ? 8 / bits_ : 1);
  shape_.back() *= per_element;
  shape_.count();
  center_ = is_bytes ? static_cast<float>(1 << (bits_ - 1)) : 0;

  Shape blocks = shape_;
  blocks[block_axis_] = static_cast<int64_t>((blocks[block_axis_] + block() - 1) / block());
  if (is_in(code_type_, kFloatCodes)) {
    require(!call.has(ZeroPoints), "{} has no zero points", code_type_);
    call.require_rank(Scales, shape_.size());
    require(call.shape(Scales)[block_axis_] == blocks[block_axis_],
            "the scales have shape {}, but the blocks {}", call.shape(Scales), blocks);
  } else {
    require(block_size_ > 0, "block_size may not be 0 for {}", call.type(Data));
    require(bits_of(code_type_) == bits_, "bits is {}, but the data is {}", bits_, code_type_);
    call.require_shape(Scales, blocks);
  }
  scale_strides_ = broadcast_strides(call.shape(Scales), blocks);
  blocks.back() = (blocks.back() + per_element - 1) / per_element;
  if (call.has(ZeroPoints)) {
    call.require_same_type(Data, ZeroPoints);
    call.require_shape(ZeroPoints, blocks);
  }
  blocks.back() *= per_element;
  zero_point_strides_ = blocks.strides();

  Shape shape = shape_.slice(0, axis_);
  shape.append(call.shape(Indices));
  shape.append(shape_.slice(axis_ + 1));
  call.declare(0, call.type(Scales), shape);
}

}  // namespace onnxlet
