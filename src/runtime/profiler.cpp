#include "runtime/profiler.h"

#include "runtime/plan.h"

namespace onnxlet {
namespace {

// What a profile may add to the memory of a run on an accelerator, besides one step's outputs.
constexpr uint64_t kMostUnreadBytes = 64 << 20;
constexpr size_t kMostUnread = 1024;

}  // namespace

NodeRecord& Profiler::begin(const Step& step, std::span<Value* const> inputs) {
  NodeRecord& record = profile_.emplace_back();
  record.name = step.name;
  record.op = step.op;
  record.model_op = step.label.substr(0, step.label.find(' '));
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Ints order = i < step.input_orders.size() ? Ints(step.input_orders[i]) : Ints();
    record.input_shapes.push_back(shape_in_model(inputs[i], order));
  }
  record.start = clock();
  return record;
}

void Profiler::end(const Step& step, std::span<Value* const> outputs) {
  const double stop = clock();
  NodeRecord& record = profile_.back();
  record.duration = stop - record.start;
  if (!record.is_on_gpu) record.kernel = step.instance->op().kernel();
  for (const Value* output : outputs) {
    record.output_shapes.push_back(shape_in_model(output, step.output_order));
    if (output->is_on_host()) {
      record.range.add(*output);
    } else {
      unread_.push_back({place(), *output});
      unread_bytes_ += output->header().bytes();
    }
  }
  own_ms_ = now_ms() - stop;
}

void Profiler::start_over() {
  profile_.clear();
  unread_.clear();
  unread_bytes_ = 0;
  waiting_since_.reset();
}

bool Profiler::catch_up(DeviceRun& device, bool is_at_end) {
  if (!is_at_end && unread_bytes_ < kMostUnreadBytes && unread_.size() < kMostUnread) return true;
  if (!waiting_since_) waiting_since_ = clock();
  bool is_ready = true;
  for (Unread& unread : unread_) is_ready = device.read_back(unread.value) && is_ready;
  if (!is_ready) return false;
  for (const Unread& unread : unread_) profile_[unread.place].range.add(unread.value);
  unread_.clear();
  unread_bytes_ = 0;
  own_ms_ = now_ms() - *waiting_since_;
  waiting_since_.reset();
  return true;
}

}  // namespace onnxlet
