// Einsum.
#include "gpu/kernel.h"
#include "gpu/ops/box.h"
#include "gpu/ops/copy.h"
#include "gpu/ops/product.h"
#include "ops/linear/contraction_evaluation.h"
#include "ops/linear/einsum_description.h"

namespace onnxlet::gpu {
namespace {

// Products are kept in float32, whatever the operands' type.
struct OnGpu {
  using Array = DeviceTensor;

  static const Shape& shape_of(const Array& x) { return x.shape; }

  Array copy(const Array& x, const Shape& dims, const Shape& strides) const {
    Array dense = call.temporary(x.type, dims);
    copy_box(call, dims, {x, strides}, {dense, dims.strides()});
    return dense;
  }

  Array multiply(const Array& a, const Array& b, bool transposes_b) const {
    Array y =
        call.temporary(DType::Float32, {a.shape[0], a.shape[1], b.shape[transposes_b ? 1 : 2]});
    gpu::multiply(call, {y.dim(1), a.dim(2), y.dim(2), y.dim(0)}, {a, false, {1}},
                  {b, transposes_b, {1}}, {y}, {y.shape[0]});
    return y;
  }

  Array one(const Array& /*like*/) const {
    Tensor scalar(DType::Float32, {});
    *scalar.data<float>() = 1;
    return call.upload(scalar);
  }

  EncodeCall& call;
};

class Einsum final : public Described<EinsumDescription> {
 public:
  using Described::Described;

  void encode(EncodeCall& call) override {
    if (!contraction_.has_terms()) decline("it sums no elements");
    std::vector<DeviceTensor> operands(call.input_count());
    for (size_t i = 0; i < operands.size(); ++i) operands[i] = call.input(i);
    const DeviceTensor result = Contraction::Evaluation<OnGpu>(contraction_, {call}).run(operands);
    if (result.type == call.type(0)) return call.set_output(0, to_value(result));
    // Given floats and not their bits, the copy rounds them.
    const Shape strides[] = {{1}, {1}};
    Dispatch dispatch(call, "copy");
    Box({static_cast<int64_t>(result.size())}, strides).set_in(dispatch);
    dispatch.read("x", result).write("y", call.output()).set4("first", 0, 0).each(result.size());
  }
};

constexpr KernelRow kRows[] = {
    {"Einsum", kReals, make_kernel<Einsum>, 0, Weight::Heavy},
};

}  // namespace

KernelRows einsum_kernels() { return kRows; }

}  // namespace onnxlet::gpu
