// MatMulBnb4, whose weights are in one of the two 4-bit formats of bitsandbytes.
#include "kernels/gemm/decoded_gemm.h"
#include "kernels/nbit/codebook.h"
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

// The weights are N x K, and their blocks run on from one row into the next.
class MatMulBnb4 final : public Op {
 public:
  explicit MatMulBnb4(NodeReader& node)
      : k_(read_extent(node, "K")),
        n_(read_extent(node, "N")),
        block_size_(checked_block_size(node.integer("block_size"))),
        is_transposed_(node.flag("transB", true)),
        codebook_(read_numbers(node)) {
    node.ignore("training_mode");
  }

  void reshape(ReshapeCall& call) override {
    call.declare(0, call.type(0), product_shape(call, depth(), columns()));
    call.require_type(1, types(DType::Uint8));
    call.require_same_type(0, 2);
    const size_t count = Shape{static_cast<int64_t>(n_), static_cast<int64_t>(k_)}.count();
    require_count(call, 1, (count + 1) / 2);
    require_count(call, 2, (count + block_size_ - 1) / block_size_);
  }

  void infer(InferCall& call) const override { declare_projection(call, columns()); }

  void run(RunCall& call) override {
    const Codebook::Codes codes{call.input(1).data<uint8_t>(), call.input(2).data<float>(),
                                block_size_};
    const auto decode = [&](size_t column, size_t width, float* target) {
      if (is_transposed_) {
        codebook_.decode(codes, column * k_, width * k_, target);
        return StridedMatrix{target, k_, width, 1, k_};
      }
      for (size_t row = 0; row < n_; ++row) {
        codebook_.decode(codes, row * k_ + column, width, target + row * width);
      }
      return StridedMatrix{target, n_, width, width};
    };
    Tensor& y = call.output();
    decoded_gemm(y.size() / columns(), depth(), columns(), call.input(0).data<float>(), decode,
                 nullptr, y.data<float>(), call.workspace());
  }

 private:
  static void require_count(const Call& call, size_t index, size_t count) {
    require(call.shape(index).count() == count, "input {} has shape {}, but must have {} elements",
            index, call.shape(index), count);
  }

  size_t depth() const { return is_transposed_ ? k_ : n_; }
  size_t columns() const { return is_transposed_ ? n_ : k_; }

  size_t k_;
  size_t n_;
  size_t block_size_;
  bool is_transposed_;
  Codebook codebook_;
};

constexpr OpRow kRows[] = {
    {"com.microsoft.MatMulBnb4",
     {1},
     {3, 3},
     kHalves | types(DType::Float32),
     make<MatMulBnb4>,
     kHalfAsFloat | kWidens},
};

}  // namespace

OpRows matmul_bnb4_ops() { return kRows; }

}  // namespace onnxlet
