// com.microsoft.GatedRMSNorm. The other gates are lowered to elementwise operators.
#include "gpu/kernel.h"
#include "gpu/ops/formula.h"
#include "ops/elementwise/gates_description.h"

namespace onnxlet::gpu {
namespace {

// A run is one head, of a hundred or two elements.
constexpr size_t kThreads = 64;

class GatedRmsNorm final : public ShapedByCpu, GatedRmsNormDescription {
 public:
  explicit GatedRmsNorm(NodeReader& node) : ShapedByCpu(node), GatedRmsNormDescription(node) {}

  void encode(EncodeCall& call) override {
    const size_t length = call.shape(1).count();
    Dispatch(call, "gated_rms_norm")
        .read("x", call.input(0))
        .read("scale", call.input(1))
        .read("gate", call.input(2))
        .write("y", call.output())
        .set("length", length)
        .set("epsilon", epsilon_)
        .set("alpha", function_.alpha)
        .define("ACTIVATION", wgsl_name(as_unary(function_).kind))
        .groups(call.shape(0).count() / length, kThreads);
  }
};

constexpr KernelRow kRows[] = {
    {"com.microsoft.GatedRMSNorm", kReals, make_kernel<GatedRmsNorm>},
};

}  // namespace

KernelRows gates_kernels() { return kRows; }

}  // namespace onnxlet::gpu
