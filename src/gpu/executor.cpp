#include "gpu/executor.h"

#include <algorithm>

#include "gpu/deferred.h"
#include "gpu/layout.h"
#include "gpu/survey.h"
#include "runtime/plan.h"

namespace onnxlet::gpu {
namespace {

// Bounds a list's memory, and the time in which a loop cannot be cancelled.
constexpr size_t kMostDispatches = 4096;

// The place in a profile of work that only reading back causes, whose time is no node's.
constexpr size_t kNoNode = UINT32_MAX;

// Whether a dry run may have the CPU run the node.
bool is_trifle(uint32_t traits, Call::Inputs inputs, bool is_shape_arithmetic) {
  constexpr size_t kMostElements = 4096;
  if ((traits & (kRandom | kUnboundedTime)) != 0) return false;
  if (is_shape_arithmetic) return true;
  const auto is_small = [](const Value* input) {
    return !input || (input->is_tensor() && input->header().size() <= kMostElements);
  };
  return (traits & (kShapedByValues | kShapedByAllValues)) == 0 &&
         std::ranges::all_of(inputs, is_small);
}

}  // namespace

Executor::Executor(Pool& pool, Workspace& workspace, std::span<const Fetch> fetches)
    : pool_(pool),
      workspace_(workspace),
      is_dry_(!fetches.empty() &&
              std::ranges::all_of(fetches, [](Fetch fetch) { return fetch == Fetch::Skip; })) {}

Executor::~Executor() {
  if (has_ended_) {
    pool_.trim();
  } else {
    pool_.clear();
  }
}

bool Executor::resume() {
  for (Download& download : downloads_) download.value->tensor() = std::move(download.elements);
  downloads_.clear();
  for (const Check& check : checks_) {
    if (!check.words.has_data()) continue;
    const auto* words = check.words.data<int32_t>();
    // A shader reports with a 1. Dawn's null back end gives back whatever its memory held.
    if (words[0] != 1) continue;
    if (!check.step) {
      pool_.narrows = false;
      return false;
    }
    const int64_t value = int64_t{words[2]} << 32 | static_cast<uint32_t>(words[1]);
    reject("{}: {}", check.step->label, format(check.report.pattern, value, words[3]));
  }
  std::erase_if(checks_, [](const Check& check) { return check.words.has_data(); });
  pool_.note_uses();
  return true;
}

bool Executor::execute(Step& step, std::span<Value* const> inputs, std::span<Value* const> outputs,
                       NodeRecord* record, size_t place) {
  const auto& placed = static_cast<PlacedStep&>(*step.placement);
  if (obstacle_.empty()) obstacle_ = placed.obstacle(inputs, *step.instance);
  if (obstacle_.empty()) obstacle_ = oversized(inputs);
  if (obstacle_.empty()) {
    try {
      return encode(step, inputs, outputs, record, place);
    } catch (const Error& error) {
      release_constants(step);
      if (error.code != Code::Unsupported) throw;
      obstacle_ = error.message;
      for (Value* output : outputs) output->reset();
    }
  }
  for (const Value* input : inputs) {
    if (input) settle(*input, pool_, place);
  }
  if (is_dry_ && !is_trifle(step.instance->traits(), inputs, obstacle_ == kIsShapeArithmetic)) {
    return false;
  }
  if (!run_on_cpu(step, inputs, outputs)) return false;
  if (record) record->reason = obstacle_;
  obstacle_.clear();
  return true;
}

bool Executor::encode(Step& step, Call::Inputs inputs, std::span<Value* const> outputs,
                      NodeRecord* record, size_t place) {
  auto& placed = static_cast<PlacedStep&>(*step.placement);
  bool is_ready = true;
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i] && placed.reads_on_host(i) && !read_back(*inputs[i])) is_ready = false;
  }
  if (!is_ready) return false;
  PlacedStep::Encoded encoded =
      placed.encode(inputs, outputs, pool_, place, overflow_flag_for(placed));
  for (FaultReport& report : encoded.fault_reports) checks_.push_back({&step, std::move(report)});
  release_constants(step);
  if (!record) return true;
  record->is_on_gpu = !placed.is_view() || outputs[0]->remote();
  record->kernel = encoded.method;
  if (!record->is_on_gpu) record->reason = "it only reshapes a tensor that is on the host";
  return true;
}

bool Executor::run_on_cpu(Step& step, Call::Inputs inputs, std::span<Value* const> outputs) {
  const auto& placed = static_cast<PlacedStep&>(*step.placement);
  bool is_ready = true;
  for (size_t i = 0; i < inputs.size() && (step.instance->traits() & kReadsShape) == 0; ++i) {
    if (!inputs[i] || !inputs[i]->is_tensor() || inputs[i]->header().has_data()) continue;
    Value* permuted = placed.permuted(i);
    if (!read_back(permuted ? *permuted : *inputs[i])) {
      is_ready = false;
    } else if (permuted) {
      placed.restore(i, *inputs[i], workspace_);
    }
  }
  if (!is_ready) return false;
  step.instance->execute(inputs, step.last_uses, outputs, workspace_);
  // An operator may have taken an input, and changed it.
  for (Value* output : outputs) output->set_remote(nullptr);
  return true;
}

bool Executor::read_back(Value& value) {
  if (value.is_on_host()) return true;
  if (std::ranges::find(downloads_, &value, &Download::value) != downloads_.end()) return false;
  const Tensor& header = value.header();
  Tensor elements(header.type(), header.shape(), workspace_.borrow(header.bytes()));
  if (elements.size() == 0) {
    value.tensor() = elements;
    return true;
  }
  settle(value, pool_, kNoNode);
  close_up(value, pool_, kNoNode);
  widen(value, pool_, kNoNode);
  downloads_.push_back({&value, elements});
  pool_.device().download(*value.remote(), elements);
  // The CPU may not go on with what a shader has made of bad data.
  ask_for_reports();
  return false;
}

bool Executor::deliver(std::span<Value> outputs, std::span<const Fetch> fetches) {
  // The run ends only after one more pause, by which the host has seen the last list succeed.
  has_ended_ = std::exchange(has_sent_outputs_, true);
  if (has_ended_) return true;
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (fetches[i] == Fetch::Copy) read_back(outputs[i]);
    if (fetches[i] == Fetch::Resident) leave_on_device(outputs[i]);
  }
  ask_for_reports();
  return false;
}

bool Executor::is_full() const { return pool_.device().list().dispatches >= kMostDispatches; }

// A caller's buffer may be larger than a binding, of which a shader would see only the start.
std::string Executor::oversized(Call::Inputs inputs) const {
  const size_t most = pool_.device().limits().buffer_bytes;
  for (const Value* input : inputs) {
    if (!input || !input->remote() || input->header().bytes() <= most) continue;
    return format("a tensor of {} bytes is past the GPU's limit of {}", input->header().bytes(),
                  most);
  }
  return {};
}

// A constant that a run has uploaded may not keep a buffer of the pool's, which can be faulty.
void Executor::release_constants(Step& step) {
  for (Step::Input& input : step.inputs) {
    Value* constant = input.constant.get();
    if (constant && constant->remote() && constant->is_on_host() && pool_.has(constant->remote())) {
      constant->set_remote(nullptr);
    }
  }
}

uint32_t Executor::overflow_flag_for(const PlacedStep& placed) {
  if (!placed.may_narrow_output() || !pool_.narrows) return 0;
  if (!overflow_flag_.buffer) overflow_flag_ = pool_.upload(Tensor::zeros(DType::Int32, {1}));
  return overflow_flag_.buffer->id;
}

void Executor::ask_for_reports() {
  // It comes first, since an overflow may be the cause of other faults.
  if (overflow_flag_.buffer && (checks_.empty() || checks_[0].step)) {
    checks_.insert(checks_.begin(), {nullptr, {overflow_flag_, nullptr}});
  }
  for (Check& check : checks_) {
    if (check.words.has_data()) continue;
    check.words = Tensor(DType::Int32, check.report.words.shape);
    pool_.device().download(*check.report.words.buffer, check.words);
  }
}

// The caller gets the buffer and may write to it, so it must be the output's alone. Of a roomy
// cache, the host hands out a copy.
void Executor::leave_on_device(Value& value) {
  if (!value.is_tensor() || value.header().type() == DType::String) return;
  const Tensor& header = value.header();
  if (header.bytes() > pool_.device().limits().buffer_bytes) {
    fail(Code::Limit, "an output of {} bytes is too large to stay on the GPU, whose limit is {}",
         header.bytes(), pool_.device().limits().buffer_bytes);
  }
  if (!value.remote()) {
    value = to_value(pool_.upload(value.tensor()));
  } else if (is_roomy(value.remote().get()) ||
             (value.remote().use_count() == 2 && pool_.has(value.remote()))) {
    value.tensor() = header.placeholder();
  } else {
    const DeviceTensor copy = pool_.take(header.type(), header.shape());
    pool_.device().copy(*value.remote(), *copy.buffer, header.bytes());
    value = to_value(copy);
  }
}

}  // namespace onnxlet::gpu
