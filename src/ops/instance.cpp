#include "ops/instance.h"

#include <bit>

#include "ops/stand_ins.h"
#include "ops/table.h"

namespace onnxlet {
namespace {

// A tensor whose memory the output can take, within the inputs that `bits` stand for.
const Tensor* find_donor(const RunCall& call, uint32_t bits, const Tensor& wanted) {
  for (; bits != 0; bits &= bits - 1) {
    const size_t index = std::countr_zero(bits);
    const std::span<const Tensor> parts = call.parts(index);
    for (const Tensor& tensor : parts.empty() ? std::span(&call.input(index), 1) : parts) {
      const bool fits = tensor.type() == wanted.type() && tensor.size() == wanted.size();
      if (fits && tensor.buffer().is_unique()) return &tensor;
    }
  }
  return nullptr;
}

}  // namespace

Instance::Instance(NodeReader& node)
    : row_(find_row(node.node())), reshaper_(node), op_(row_->implementation.create(node)) {
  node.finish();
}

Instance::Instance(Instance&&) noexcept = default;
Instance::~Instance() = default;

void Instance::execute(Call::Inputs inputs, uint32_t last_uses, std::span<Value* const> outputs,
                       Workspace& workspace) {
  check_inputs(inputs);
  if (!StandIns::are_needed(row_->traits, inputs)) {
    run(inputs, last_uses, outputs, workspace);
    return;
  }
  const RunCall call(inputs, last_uses, outputs, workspace);
  const StandIns stand_ins(row_->traits, inputs, &call);
  run(stand_ins.inputs(), last_uses, outputs, workspace);
  for (Value* output : outputs) {
    if (output->is_tensor()) stand_ins.restore(output->tensor());
  }
}

std::vector<Tensor> Instance::infer(Call::Inputs inputs) {
  check_inputs(inputs);
  const StandIns stand_ins(row_->traits, inputs, nullptr);
  std::vector<Tensor> outputs;
  for (const Declaration& output : reshape(stand_ins.inputs())) {
    outputs.push_back(output.placeholder);
    stand_ins.restore(outputs.back());
  }
  return outputs;
}

bool Instance::takes(Call::Inputs inputs) const {
  if (inputs.empty() || !inputs[0]) return true;
  if (!inputs[0]->is_tensor() && (row_->traits & kAnyValue) != 0) return true;
  return is_in(inputs[0]->header().type(), row_->types);
}

void Instance::check_inputs(Call::Inputs inputs) const {
  if (!takes(inputs)) reject("input 0 may not have type {}", inputs[0]->header().type());
}

std::span<const Declaration> Instance::reshape(Call::Inputs inputs) {
  return reshaper_(inputs, [&](ReshapeCall& call) { op_->reshape(call); });
}

void Instance::run(Call::Inputs inputs, uint32_t last_uses, std::span<Value* const> outputs,
                   Workspace& workspace) {
  const std::span<const Declaration> declared = reshape(inputs);
  RunCall call(inputs, last_uses, outputs, workspace);
  bool has_work = false;
  for (size_t i = 0; i < outputs.size(); ++i) {
    const Tensor& wanted = declared[i].placeholder;
    if (declared[i].storage == Declaration::Storage::Undeclared) {
      has_work = true;
      continue;
    }
    const Tensor* donor = nullptr;
    if (declared[i].storage == Declaration::Storage::View) {
      // A cache stays in its reserve.
      if (call.value(0).reserve() && wanted.shape() == call.shape(0)) {
        *outputs[i] = call.value(0);
        continue;
      }
      donor = &call.input(0);
    } else if (wanted.size() > 0) {
      has_work = true;
    }
    if (i == 0 && !donor) donor = find_donor(call, reshaper_.in_place() & last_uses, wanted);
    *outputs[i] = donor ? Tensor(wanted.type(), wanted.shape(), donor->buffer())
                        : call.temporary(wanted.type(), wanted.shape());
  }
  if (!has_work) return;
  op_->run(call);
  if ((row_->traits & kAnyValue) != 0) return;
  for (Value* output : outputs) {
    if (output->is_tensor() && output->header().type() == DType::String) {
      output->tensor().own_strings();
    }
  }
}

}  // namespace onnxlet
