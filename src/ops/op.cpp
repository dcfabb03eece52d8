#include "ops/op.h"

namespace onnxlet {

Op::~Op() = default;

void Op::reshape(ReshapeCall& /*call*/) {}

void Op::infer(InferCall& /*call*/) const {}

std::optional<double> Op::steps_per_result(const InferCall& /*call*/) const { return {}; }

void Op::run(RunCall& /*call*/) {}

std::unique_ptr<Flow> Op::begin() const { return nullptr; }

const char* Op::kernel() const { return ""; }

}  // namespace onnxlet
