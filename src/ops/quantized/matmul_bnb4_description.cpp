#include "ops/quantized/matmul_bnb4_description.h"

#include "ops/quantized/block_quantized.h"

namespace onnxlet {
namespace {

constexpr std::array<float, 16> kFp4 = {
    0.0F,  1.0F / 192,  2.0F / 3,  1.0F,  1.0F / 3,  0.5F,  1.0F / 6,  0.25F,
    -0.0F, -1.0F / 192, -2.0F / 3, -1.0F, -1.0F / 3, -0.5F, -1.0F / 6, -0.25F};

// Quantiles of the normal distribution.
constexpr std::array<float, 16> kNf4 = {-1.0F,        -0.6961928F,  -0.52507305F,  -0.3949175F,
                                        -0.28444138F, -0.18477343F, -0.091050036F, 0.0F,
                                        0.0795803F,   0.1609302F,   0.2461123F,    0.33791524F,
                                        0.44070983F,  0.562617F,    0.72295684F,   1.0F};

const std::array<float, 16>& read_numbers(NodeReader& node) {
  const int64_t type = node.integer("quant_type");
  require(type == 0 || type == 1, "quant_type is {}, but must be 0 (FP4) or 1 (NF4)", type);
  return type == 0 ? kFp4 : kNf4;
}

void require_count(const Call& call, size_t index, size_t count) {
  require(call.shape(index).count() == count, "input {} has shape {}, but must have {} elements",
          index, call.shape(index), count);
}

}  // namespace

MatMulBnb4Description::MatMulBnb4Description(NodeReader& node)
    : k_(read_extent(node, "K")),
      n_(read_extent(node, "N")),
      block_size_(checked_block_size(node.integer("block_size"))),
      is_transposed_(node.flag("transB", true)),
      numbers_(read_numbers(node)) {
  node.ignore("training_mode");
}

void MatMulBnb4Description::reshape(ReshapeCall& call) {
  call.declare(0, call.type(0), product_shape(call, depth(), columns()));
  call.require_type(1, types(DType::Uint8));
  call.require_same_type(0, 2);
  const size_t count = Shape{static_cast<int64_t>(n_), static_cast<int64_t>(k_)}.count();
  require_count(call, 1, (count + 1) / 2);
  require_count(call, 2, (count + block_size_ - 1) / block_size_);
}

void MatMulBnb4Description::infer(InferCall& call) const { declare_projection(call, columns()); }

}  // namespace onnxlet
