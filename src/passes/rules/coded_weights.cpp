// A MatMul with weights behind a DequantizeLinear becomes a MatMulNBits, so that they stay codes.
#include <algorithm>

#include "passes/rules/rules.h"

namespace onnxlet {
namespace {

constexpr TypeSet kSignedCodes = types(DType::Int2, DType::Int4, DType::Int8);
constexpr TypeSet kCodes = kSignedCodes | types(DType::Uint2, DType::Uint4, DType::Uint8);

// Smaller matrices stay in the cache as floats, and are quicker so.
constexpr int64_t kLeastWeights = 64 * 1024;

// Lays integers out as MatMulNBits takes codes and zero points: unsigned, and column by column,
// with each column filled up to whole bytes.
class ColumnsOfCodes final : public Recipe {
 public:
  // `steps` lead through the integers from one column to the next, and along one.
  ColumnsOfCodes(const Shape& shape, size_t length, const Shape& steps)
      : shape_(shape), length_(length), steps_(steps) {}

  Tensor compute(Workspace& /*workspace*/) override {
    // The columns that are filled side by side, so that neither side leaves the cache.
    constexpr size_t kStrip = 64;
    const Tensor& integers = inputs[0]->tensor;
    const size_t bits = bits_of(integers.type());
    const unsigned mask = (1U << bits) - 1;
    const unsigned sign = is_in(integers.type(), kSignedCodes) ? 1U << (bits - 1) : 0;
    const auto* source = integers.buffer().data<uint8_t>();
    Tensor result = Tensor::zeros(DType::Uint8, shape_);
    auto* target = result.data<uint8_t>();
    const auto columns = static_cast<size_t>(shape_[0]);
    const size_t width = shape_.count(1);
    for (size_t first = 0; first < columns; first += kStrip) {
      for (size_t i = 0; i < length_; ++i) {
        const uint64_t to = uint64_t{i} * bits;
        for (size_t column = first; column < std::min(first + kStrip, columns); ++column) {
          const uint64_t from = (column * steps_[0] + i * steps_[1]) * bits;
          const unsigned code = (source[from / 8] >> from % 8 & mask) ^ sign;
          target[column * width + to / 8] |= code << to % 8;
        }
      }
    }
    return result;
  }

 private:
  Shape shape_;
  size_t length_;
  Shape steps_;
};

Edge* columns_of(Rewriter& rewriter, const Edge* integers, const Shape& shape, int64_t length,
                 const Shape& steps) {
  std::shared_ptr<Constant> constant = make_constant(Tensor(DType::Uint8, shape, Buffer()));
  constant->recipe = std::make_unique<ColumnsOfCodes>(shape, length, steps);
  constant->recipe->inputs.push_back(integers->constant);
  if (const auto& earlier = integers->constant->recipe) constant->recipe->depth += earlier->depth;
  return rewriter.graph().add_constant(std::move(constant));
}

}  // namespace

bool keep_weights_coded(Rewriter& rewriter, Node& node) {
  if (!node.is("MatMul") || !is_float(node.input(0)) || !is_float(node.input(1))) return false;
  Edge* weights = node.input(1);
  // That of a 16-bit model.
  if (const Node* cast = made_only_by(weights, "Cast")) weights = cast->input(0);
  const Node* transpose = made_only_by(weights, "Transpose");
  if (transpose && permutation_of(weights) != Shape{1, 0}) return false;
  const Node* source = made_only_by(transpose ? transpose->input(0) : weights, "DequantizeLinear");
  if (!source) return false;
  const Edge* codes = source->input(0);
  Edge* scales = source->input(1);
  const Edge* zeros = source->input(2);
  if (!is_constant(codes) || !is_in(codes->type, kCodes) || rank_of(codes) != 2 ||
      count_of(codes) < kLeastWeights || !is_constant(scales) ||
      !is_in(scales->type, kHalves | types(DType::Float32)) ||
      (zeros &&
       (!is_constant(zeros) || zeros->type != codes->type || zeros->dims != scales->dims))) {
    return false;
  }

  const size_t along = transpose ? 1 : 0;
  const int64_t depth = dim_of(codes, transpose ? 1 : 0);
  const int64_t columns = count_of(codes) / depth;
  const size_t axis = resolve_axis(source->integer("axis", 1), 2);
  int64_t block_size = source->integer("block_size", 0);
  const bool has_blocks = block_size > 0;
  // A scale for a whole column is repeated, in blocks that leave little to fill up.
  if (!has_blocks) block_size = depth % 128 == 0 ? 128 : 32;
  if (block_size < 16 || block_size > depth || (block_size & (block_size - 1)) != 0) return false;
  const int64_t blocks = (depth + block_size - 1) / block_size;
  const auto steps_in = [&](int64_t length) {
    return transpose ? Shape{length, 1} : Shape{1, columns};
  };
  const bool is_uniform = rank_of(scales) <= 1 && count_of(scales) == 1;
  const bool fits =
      has_blocks ? axis == along && dims_of(scales) == (transpose ? Shape{columns, blocks}
                                                                  : Shape{blocks, columns})
                 : is_uniform ||
                       (axis != along && source->opset >= 13 && dims_of(scales) == Shape{columns});
  if (!fits) return false;

  const auto bits = static_cast<int64_t>(bits_of(codes->type));
  const Shape zeros_shape{columns, (blocks * bits + 7) / 8};
  Edge* zero_points = nullptr;
  if (zeros) {
    const Shape steps = has_blocks ? steps_in(blocks) : Shape{is_uniform ? 0 : 1, 0};
    zero_points = columns_of(rewriter, zeros, zeros_shape, blocks, steps);
  } else if (!is_in(codes->type, kSignedCodes)) {
    zero_points = rewriter.graph().add_constant(Tensor::zeros(DType::Uint8, zeros_shape));
  }
  scales = rewriter.add("Cast", {scales})
               .set_integer("to", static_cast<int64_t>(DType::Float32))
               .output();
  if (!has_blocks) {
    scales = rewriter.emit(
        "Expand", {rewriter.reshaped(scales, {-1, 1}), rewriter.ints(Shape{columns, blocks})});
  } else if (!transpose) {
    scales = rewriter.emit("Transpose", {scales});
  }
  Edge* packed =
      columns_of(rewriter, codes, {columns, blocks, block_size * bits / 8}, depth, steps_in(depth));
  Node& product =
      rewriter.add("com.microsoft.MatMulNBits", {node.input(0), packed, scales, zero_points});
  product.set_integer("K", depth)
      .set_integer("N", columns)
      .set_integer("bits", bits)
      .set_integer("block_size", block_size);
  return rewriter.replace(node, product.output());
}

}  // namespace onnxlet
