// Einsum.
#include "ops/linear/einsum_description.h"
#include "ops/op.h"

namespace onnxlet {
namespace {

class Einsum final : public EinsumDescription {
 public:
  explicit Einsum(NodeReader& node) : EinsumDescription(node) {}

  void run(RunCall& call) override {
    // The declared output's memory goes back to the pool, for the last product to take.
    call.set_output(0, {});
    std::vector<Tensor> operands(call.input_count());
    for (size_t i = 0; i < operands.size(); ++i) operands[i] = call.input(i);
    call.set_output(0, contraction_(call, operands));
  }
};

constexpr OpRow kRows[] = {
    {"Einsum", {12}, {1, kOpen}, kNumbers, make<Einsum>, kHalfAsFloat | kWidens},
};

}  // namespace

OpRows einsum_ops() { return kRows; }

}  // namespace onnxlet
