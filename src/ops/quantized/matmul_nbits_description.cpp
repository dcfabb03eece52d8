#include "ops/quantized/matmul_nbits_description.h"

#include "ops/quantized/block_quantized.h"

namespace onnxlet {

NBitWeights::NBitWeights(NodeReader& node)
    : depth(read_extent(node, "K")),
      columns(read_extent(node, "N")),
      bits(read_bits(node)),
      block_size(checked_block_size(node.integer("block_size"))) {}

bool NBitWeights::are_omitted(const Call& call) const {
  const Shape& shape = call.shape(Codes);
  const Shape wanted = shape_of(Codes, DType::Uint8);
  if (shape.size() != wanted.size() || shape.count() > 0) return false;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] != 0 && shape[axis] != wanted[axis]) return false;
  }
  return true;
}

void NBitWeights::check(const ReshapeCall& call) const {
  for (const Input input : {Codes, Scales, ZeroPoints}) {
    if (!call.has(input)) continue;
    call.require_type(input, types_of(input));
    if (are_omitted(call) || fits(input, call.type(input), call.shape(input))) continue;
    call.require_shape(input, shape_of(input, call.type(input)));
  }
}

const int32_t* NBitWeights::block_indices(const Tensor& given) const {
  const auto* indices = given.data<int32_t>();
  const size_t count = blocks();
  bool are_in_order = true;
  for (size_t row = 0; row < depth; ++row) {
    const auto block = static_cast<uint32_t>(indices[row]);
    if (block >= count) reject("g_idx has {}, but there are {} blocks", indices[row], count);
    are_in_order &= block == row / block_size;
  }
  return are_in_order ? nullptr : indices;
}

TypeSet NBitWeights::types_of(Input input) {
  return (input == Codes ? 0 : kFloats) | (input == Scales ? 0 : types(DType::Uint8));
}

Shape NBitWeights::shape_of(Input input, DType type) const {
  const auto rows = static_cast<int64_t>(columns);
  const auto count = static_cast<int64_t>(blocks());
  const auto width = static_cast<int64_t>(bits);
  if (input == Codes) return {rows, count, static_cast<int64_t>(block_size) / 8 * width};
  return {rows, type == DType::Uint8 ? (count * width + 7) / 8 : count};
}

bool NBitWeights::fits(Input input, DType type, const Shape& shape) const {
  const Shape wanted = shape_of(input, type);
  return is_in(type, types_of(input)) &&
         (shape == wanted || (input != Codes && shape == Shape{wanted[0] * wanted[1]}));
}

void MatMulNBitsDescription::reshape(ReshapeCall& call) {
  call.declare(0, call.type(A), product_shape(call, weights_.depth, weights_.columns));
  weights_.check(call);
  if (call.has(Bias)) {
    call.require_same_type(A, Bias);
    call.require_shape(Bias, {static_cast<int64_t>(weights_.columns)});
  }
  if (call.has(BlockIndices) && !weights_.are_omitted(call)) {
    call.require_type(BlockIndices, types(DType::Int32));
    // They may go on to the end of the last block.
    if (call.shape(BlockIndices) !=
        Shape{static_cast<int64_t>(weights_.blocks() * weights_.block_size)}) {
      call.require_shape(BlockIndices, {static_cast<int64_t>(weights_.depth)});
    }
  }
}

void MatMulNBitsDescription::infer(InferCall& call) const {
  declare_projection(call, static_cast<int64_t>(weights_.columns));
}

MatMulNBitsDescription::MatMulNBitsDescription(NodeReader& node)
    : weights_(node), level_(node.integer("accuracy_level", 0)) {
  require(level_ >= 0 && level_ <= 4, "accuracy_level is {}, but must be from 0 to 4", level_);
  if (node.integer("weight_prepacked", 0) != 0) {
    fail(Code::Unsupported, "weights that are prepacked for CUDA are not supported");
  }
}

void GatherNBitsDescription::reshape(ReshapeCall& call) {
  weights_.check(call);
  Shape shape = call.shape(0);
  shape.push_back(static_cast<int64_t>(weights_.depth));
  call.declare(0, call.type(NBitWeights::Scales), shape);
}

}  // namespace onnxlet
