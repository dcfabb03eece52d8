#include "ops/instance.h"

#include <algorithm>
#include <bit>

#include "ops/stand_ins.h"
#include "ops/table.h"

namespace onnxlet {
namespace {

// Longer inputs that `reshape` reads are not remembered, and it is called at every run.
constexpr size_t kMostRememberedElements = 2 * kMaxRank;

bool has_bit(uint32_t bits, size_t index) { return (bits >> std::min<size_t>(index, 31) & 1) != 0; }

// Gives `accept` the words that tell these inputs from others, while it returns true. Returns
// false if it stopped early, or if there are no such words.
template <class Accept>
bool visit_signature(Call::Inputs inputs, uint32_t constants, uint32_t read, Accept accept) {
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (!inputs[i] || has_bit(constants, i)) continue;
    if (!inputs[i]->is_tensor()) return false;
    const Tensor& tensor = has_bit(read, i) ? inputs[i]->tensor() : inputs[i]->header();
    if (!accept(static_cast<int64_t>(tensor.rank() << 8 | static_cast<size_t>(tensor.type())))) {
      return false;
    }
    for (const int64_t dim : tensor.shape()) {
      if (!accept(dim)) return false;
    }
    if (!has_bit(read, i)) continue;
    if (tensor.size() > kMostRememberedElements || is_in(tensor.type(), kString | kComplex)) {
      return false;
    }
    for (size_t e = 0; e < tensor.size(); ++e) {
      if (!accept(static_cast<int64_t>(load_bits(tensor.type(), tensor.raw(), e)))) return false;
    }
  }
  return true;
}

}  // namespace

Instance::Instance(NodeReader& node)
    : row_(find_row(node.node())),
      op_(row_->implementation.create(node)),
      declared_(node.output_count()) {
  node.finish();
  for (size_t i = 0; i < std::min<size_t>(node.input_count(), 31); ++i) {
    if (node.constant(i)) constant_inputs_ |= 1U << i;
  }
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
  reshape(stand_ins.inputs());
  std::vector<Tensor> outputs;
  for (const Declaration& output : declared_) {
    outputs.push_back(output.placeholder);
    stand_ins.restore(outputs.back());
  }
  return outputs;
}

void Instance::check_inputs(Call::Inputs inputs) const {
  if (inputs.empty() || !inputs[0]) return;
  if (!inputs[0]->is_tensor() && (row_->traits & kAnyValue) != 0) return;
  const DType type = inputs[0]->header().type();
  if (!is_in(type, row_->types)) reject("input 0 may not have type {}", type);
}

bool Instance::is_as_last_time(Call::Inputs inputs) const {
  const int64_t* next = signature_.data();
  const int64_t* end = next + signature_.size();
  return is_reshaped_ && visit_signature(inputs, constant_inputs_, inputs_read_, [&](int64_t word) {
           return next != end && *next++ == word;
         });
}

void Instance::reshape(Call::Inputs inputs) {
  is_reshaped_ = false;
  for (Declaration& output : declared_) output = {};
  ReshapeCall call(inputs, declared_);
  op_->reshape(call);
  inputs_read_ = call.inputs_read_;
  in_place_ = call.in_place_;
  signature_.clear();
  is_reshaped_ = visit_signature(inputs, constant_inputs_, inputs_read_, [&](int64_t word) {
    signature_.push_back(word);
    return true;
  });
}

void Instance::run(Call::Inputs inputs, uint32_t last_uses, std::span<Value* const> outputs,
                   Workspace& workspace) {
  if (!is_as_last_time(inputs)) reshape(inputs);
  RunCall call(inputs, last_uses, outputs, workspace);
  bool has_work = false;
  for (size_t i = 0; i < outputs.size(); ++i) {
    const Tensor& wanted = declared_[i].placeholder;
    if (declared_[i].storage == Declaration::Storage::Undeclared) {
      has_work = true;
      continue;
    }
    const Tensor* donor = nullptr;
    if (declared_[i].storage == Declaration::Storage::View) {
      donor = &call.input(0);
    } else if (wanted.size() > 0) {
      has_work = true;
    }
    for (uint32_t bits = i == 0 ? in_place_ & last_uses : 0; bits != 0 && !donor;
         bits &= bits - 1) {
      const size_t index = std::countr_zero(bits);
      const Tensor& input = call.input(index);
      const bool fits = input.type() == wanted.type() && input.size() == wanted.size();
      if (fits && call.may_overwrite(index)) donor = &input;
    }
    *outputs[i] = donor ? Tensor(wanted.type(), wanted.shape(), donor->buffer())
                        : call.temporary(wanted.type(), wanted.shape());
  }
  if (!has_work) return;
  op_->run(call);
  if ((row_->traits & kAnyValue) != 0) return;
  for (Value* output : outputs) {
    if (output->is_tensor() && !output->reserve()) output->tensor().own_strings();
  }
}

}  // namespace onnxlet
