// Identity.
#include "ops/op.h"

namespace onnxlet {
namespace {

class Identity final : public Op {
 public:
  explicit Identity(NodeReader& /*node*/) {}

  void run(RunCall& call) override { call.set_output(0, call.take(0)); }
};

constexpr OpRow kRows[] = {
    {"Identity", {1}, {1, 1}, kAnyType, make<Identity>, kAnyValue},
};

}  // namespace

OpRows identity_ops() { return kRows; }

}  // namespace onnxlet
