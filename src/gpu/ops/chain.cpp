// onnxlet.Chain, as one generated shader.
#include "gpu/kernel.h"
#include "gpu/layout.h"
#include "gpu/ops/deferred_product.h"
#include "gpu/ops/formula.h"
#include "ops/elementwise/chain_description.h"

namespace onnxlet::gpu {
namespace {

class Chain final : public Kernel, ChainDescription {
 public:
  explicit Chain(NodeReader& node) : ChainDescription(node) {}

  void reshape(ReshapeCall& call) override {
    Shapes shapes;
    declare(call, shapes);
    shapes_.assign(shapes, shapes + program_.length);
  }

  void encode(EncodeCall& call) override {
    const Step& first = program_.steps[0];
    if (is_gate(call) &&
        gate_in_product(call, first.operands[0] - program_.length, first.function)) {
      return;
    }
    size_t tensors = is_narrowed(call.output().buffer.get()) ? 2 : 1;
    for (size_t i = 0; i < call.input_count(); ++i) {
      tensors += call.on_host(i) && call.shape(i).count() == 1 ? 0 : 1;
    }
    if (tensors > std::min<size_t>(call.limits().bindings, 8)) {
      encode_in_steps(call);
      return;
    }
    Formula formula(call, shapes_.back());
    std::string values[ChainProgram::kMostValues];
    for (size_t i = 0; i < call.input_count(); ++i) values[program_.length + i] = formula.input(i);
    for (size_t i = 0; i < program_.length; ++i) {
      const Step& step = program_.steps[i];
      values[i] = apply(formula, step, values[step.operands[0]], values[step.operands[1]]);
    }
    formula.store(values[program_.length - 1], call.output());
  }

 private:
  // Whether it multiplies a function of one input by the other input.
  bool is_gate(const EncodeCall& call) const {
    const Step& last = program_.steps[1];
    return program_.length == 2 && call.input_count() == 2 && !program_.steps[0].is_binary() &&
           last.is_binary() && last.kind == BinaryKind::Mul;
  }

  static std::string apply(Formula& formula, const Step& step, std::string_view a,
                           std::string_view b) {
    return step.is_binary() ? formula.apply(step.kind, a, b) : formula.apply(step.function, a);
  }

  // For more inputs than a shader binds.
  void encode_in_steps(EncodeCall& call) const {
    DeviceTensor results[kLongestChain];
    for (size_t i = 0; i < program_.length; ++i) {
      Formula formula(call, shapes_[i]);
      const auto operand = [&](size_t value) {
        return value < program_.length ? formula.operand(results[value])
                                       : formula.input(value - program_.length);
      };
      const Step& step = program_.steps[i];
      const std::string a = operand(step.operands[0]);
      const std::string b = step.is_binary() ? operand(step.operands[1]) : a;
      const bool is_last = i + 1 == program_.length;
      results[i] = is_last ? call.output() : call.temporary(DType::Float32, shapes_[i]);
      formula.store(apply(formula, step, a, b), results[i]);
    }
  }

  std::vector<Shape> shapes_;  // of the steps
};

constexpr KernelRow kRows[] = {
    {"onnxlet.Chain", types(DType::Float32), make_kernel<Chain>, 0, Weight::Light, Halves::All},
};

}  // namespace

KernelRows chain_kernels() { return kRows; }

}  // namespace onnxlet::gpu
