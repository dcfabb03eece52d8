// Softmax, LogSoftmax and Hardmax.
#include "ops/normalization/softmax.h"

#include "gpu/kernel.h"
#include "gpu/ops/teams.h"

namespace onnxlet::gpu {
namespace {

enum class Form : uint8_t { Plain, Log, Hard };

class Softmax final : public ShapedByCpu {
 public:
  Softmax(NodeReader& node, Form form) : ShapedByCpu(node), axes_(node), form_(form) {}

  void encode(EncodeCall& call) override {
    axes_.resolve(call.shape(0).size());
    const Sets sets(call.shape(0), axis_range(axes_.first, axes_.last));
    const bool is_hard = form_ == Form::Hard;
    const Lanes lanes = four_if(!is_hard && sets.run % 4 == 0);
    dispatch_teams(
        call, sets, {is_hard ? "hardmax" : "softmax", lanes, true}, [](Dispatch&) {},
        [&](Dispatch& dispatch) {
          dispatch.write("y", call.output(), lanes)
              .define("LOG", form_ == Form::Log)
              .define("ROUNDS", form_ == Form::Plain && is_in(call.type(0), kHalves));
        });
  }

 private:
  SoftmaxAxes axes_;
  Form form_;
};

constexpr KernelRow kRows[] = {
    {"Hardmax", kReals, make_kernel<Softmax, Form::Hard>},
    {"LogSoftmax", kReals, make_kernel<Softmax, Form::Log>},
    {"Softmax", kReals, make_kernel<Softmax, Form::Plain>},
};

}  // namespace

KernelRows softmax_kernels() { return kRows; }

}  // namespace onnxlet::gpu
