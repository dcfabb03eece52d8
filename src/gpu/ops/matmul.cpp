// MatMul, Gemm and their kin.
#include "gpu/kernel.h"
#include "gpu/ops/copy.h"
#include "gpu/ops/deferred_product.h"
#include "ops/linear/matmul_description.h"

namespace onnxlet::gpu {
namespace {

class MatMul final : public Described<MatMulDescription> {
 public:
  MatMul(NodeReader& node, Form form)
      : Described(node, form), may_defer_(may_defer_product(node.node())) {}

  void encode(EncodeCall& call) override {
    Epilogue epilogue{{}, alpha_, beta_};
    std::optional<DeviceTensor> addend;
    if (adds_c(call)) {
      const DeviceTensor c = call.input(2);
      const bool is_bias = !c.shape.empty() && c.size() == columns_ && c.dim(-1) == columns_;
      (is_bias ? epilogue.bias : addend) = c;
    }
    const ProductSizes sizes{rows_, depth_, columns_, batch_.count()};
    if (takes_neighbours(sizes) && is_plain(call)) {
      const CodedWeights weights{.codes = call.input(1),
                                 .depth = depth_,
                                 .columns = columns_,
                                 .column_step = 1,
                                 .depth_step = columns_};
      // Otherwise the product is a temporary, which this node reads at once.
      const bool is_output = !addend && tail_.is_in_step(call, call.output().shape);
      const auto product = [&](const Epilogue& whole) {
        multiply_or_defer(call, weights, whole, may_defer_ && is_output);
      };
      encode_product(call, tail_, epilogue, product, addend);
      return;
    }
    // The description takes several matrices of A as one, which transposed ones are not.
    const bool is_tall = rows_ * depth_ != a_size_;
    const Factor a = factor(call, 0, a_turn_, is_tall, a_steps_);
    const Factor b = factor(call, 1, b_turn_, false, b_steps_);
    const auto product = [&](const Epilogue& whole) { multiply(call, sizes, a, b, whole, batch_); };
    encode_product(call, tail_, epilogue, product, addend);
  }

 private:
  bool is_plain(const EncodeCall& call) const {
    return call.type(0) == DType::Float32 && !a_turn_.matrix && !a_turn_.batch && !b_turn_.matrix &&
           call.shape(1).size() == 2;
  }

  Factor factor(EncodeCall& call, size_t index, Turn turn, bool must_copy,
                const Shape& steps) const {
    const DeviceTensor given = call.input(index);
    const size_t rank = given.shape.size();
    const Shape own_steps = steps.slice(0, batch_.size());
    if ((turn.batch && rank > 2) || (turn.matrix && must_copy)) {
      return {transpose(call, given, turn.order(rank)), false, own_steps};
    }
    return {given, turn.matrix && rank >= 2, own_steps};
  }

  bool may_defer_;
};

using enum MatMulDescription::Form;

constexpr KernelRow kRows[] = {
    {"Gemm", kReals, make_kernel<MatMul, Gemm>, 0, Weight::Heavy, Halves::All, kWeightsAt<0, 1>},
    {"MatMul", kReals, make_kernel<MatMul, Standard>, 0, Weight::Heavy, Halves::All,
     kWeightsAt<0, 1>},
    {"com.microsoft.FusedMatMul", kReals, make_kernel<MatMul, Microsoft>, 0, Weight::Heavy,
     Halves::All, kWeightsAt<0, 1>},
    {"onnxlet.MatMul", kReals, make_kernel<MatMul, WithEpilogue>, 0, Weight::Heavy, Halves::All,
     kWeightsAt<0, 1>},
};

}  // namespace

KernelRows matmul_kernels() { return kRows; }

}  // namespace onnxlet::gpu
