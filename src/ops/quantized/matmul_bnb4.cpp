// MatMulBnb4 on the CPU.
#include "kernels/gemm/decoded_gemm.h"
#include "kernels/nbit/codebook.h"
#include "ops/quantized/matmul_bnb4_description.h"

namespace onnxlet {
namespace {

class MatMulBnb4 final : public MatMulBnb4Description {
 public:
  explicit MatMulBnb4(NodeReader& node) : MatMulBnb4Description(node), codebook_(numbers_) {}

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
