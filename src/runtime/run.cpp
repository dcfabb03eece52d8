#include "runtime/run.h"

#include <cmath>

#include "runtime/feeds.h"
#include "runtime/plan.h"
#include "runtime/rehearsal.h"

namespace onnxlet {

// One execution of a graph.
struct Frame {
  Step& step() const { return plan->steps[next]; }

  // Null for an input that is left out.
  Value* input(const Step::Input& input) {
    return input.slot == kNoSlot ? input.constant.get() : &slots[input.slot];
  }

  Plan* plan;
  std::vector<Value> slots;
  size_t next = 0;
  std::unique_ptr<Flow> flow{};  // of the step under way, if it has subgraphs
};

Run::Run(Session& session, std::vector<Value> feeds, Profile* profile,
         std::span<const Fetch> fetches)
    : session_(session),
      fetches_(fetches),
      needless_(needless_steps(session.plan(), fetches)),
      values_(std::move(feeds)) {
  if (profile) profiler_.emplace(*profile);
  const std::vector<Port>& inputs = session.inputs();
  require(values_.size() == inputs.size(), "the model has {} inputs, but there are {} feeds",
          inputs.size(), values_.size());
  for (size_t i = 0; i < inputs.size(); ++i) accept_feed(inputs[i], values_[i]);
  session.make_room_for(values_);
  if (!session.model().bytes.empty()) {
    outlines_.reserve(values_.size());
    for (const Value& feed : values_) outlines_.push_back(outline_of(feed));
  }
  if (Accelerator* accelerator = session.accelerator()) {
    device_ = accelerator->begin_run(session.workspace(), fetches);
    feeds_ = values_;
  }
  enter(session.plan());
}

Run::~Run() {
  // What a run that failed or was cancelled took is no guide to the next one.
  const bool is_cut_short = !frames_.empty();
  frames_.clear();
  if (is_cut_short) session_.workspace().pool().clear();
}

bool Run::advance(double milliseconds) {
  const bool has_deadline = std::isfinite(milliseconds);
  const double deadline = has_deadline ? now_ms() + milliseconds : 0;
  if (device_ && !device_->resume()) start_over();
  try {
    while (!frames_.empty()) {
      if (!step() || (device_ && device_->is_full())) return false;
      if (has_deadline && now_ms() >= deadline) break;
    }
  } catch (...) {
    fail_in_step();
  }
  return frames_.empty() && (!device_ || device_->deliver(values_, fetches_));
}

void Run::finish() { advance(INFINITY); }

void Run::start_over() {
  device_ = session_.accelerator()->begin_run(session_.workspace(), fetches_);
  frames_.clear();
  if (profiler_) profiler_->start_over();
  values_ = feeds_;
  enter(session_.plan());
}

// Takes its arguments from values_.
void Run::enter(Plan& plan) {
  require(values_.size() == plan.inputs.size(), "a subgraph has {} inputs, but gets {} values",
          plan.inputs.size(), values_.size());
  Frame frame{&plan, std::exchange(plan.spare_slots, {})};
  frame.slots.resize(plan.slot_count);
  for (size_t i = 0; i < values_.size(); ++i) {
    if (plan.inputs[i] != kNoSlot) frame.slots[plan.inputs[i]] = std::move(values_[i]);
  }
  values_.clear();
  if (!frames_.empty()) {
    Frame& outer = frames_.back();
    const Step& step = outer.step();
    const Step::Input* captured = step.inputs.data() + step.own_inputs;
    for (const auto* earlier = step.subplans.data(); earlier->get() != &plan; ++earlier) {
      captured += (*earlier)->captures.size();
    }
    for (size_t i = 0; i < plan.captures.size(); ++i) {
      if (plan.captures[i] != kNoSlot) frame.slots[plan.captures[i]] = *outer.input(captured[i]);
    }
  }
  frames_.push_back(std::move(frame));
}

// Leaves its results in values_.
void Run::leave() {
  Frame& frame = frames_.back();
  for (const Slot slot : frame.plan->outputs) values_.push_back(frame.slots[slot]);
  for (const Slot slot : frame.plan->outputs) frame.slots[slot].reset();
  frame.plan->spare_slots = std::move(frame.slots);
  frames_.pop_back();
  if (frames_.empty()) session_.workspace().pool().trim();
}

bool Run::step() {
  Frame& frame = frames_.back();
  const bool is_main = frames_.size() == 1;
  const bool is_at_end = frame.next == frame.plan->steps.size();
  if (profiler_ && device_ && !profiler_->catch_up(*device_, is_main && is_at_end)) return false;
  if (is_at_end) {
    leave();
    return true;
  }
  if (is_main && !needless_.empty() && needless_[frame.next]) {
    complete(frame.step());
    return true;
  }
  return frame.step().subplans.empty() ? execute(frame.step()) : resume(frame.step());
}

bool Run::execute(Step& step) {
  Frame& frame = frames_.back();
  const size_t input_count = step.inputs.size();
  const size_t count = input_count + step.outputs.size();
  if (operands_.size() < count) operands_.resize(count + 8);
  Value** operand = operands_.data();
  for (const Step::Input& input : step.inputs) *operand++ = frame.input(input);
  for (const Slot slot : step.outputs) *operand++ = &frame.slots[slot];
  const std::span<Value*> inputs(operands_.data(), input_count);
  const std::span<Value*> outputs(operands_.data() + input_count, operand);

  NodeRecord* record = profiler_ ? &profiler_->begin(step, inputs) : nullptr;
  if (!device_) {
    step.instance->execute(inputs, step.last_uses, outputs, session_.workspace());
  } else if (!device_->execute(step, inputs, outputs, record, record ? profiler_->place() : 0)) {
    if (record) profiler_->cancel();
    return false;
  }
  if (record) profiler_->end(step, outputs);
  complete(step);
  return true;
}

// Starts a step that has subgraphs, or goes on with it after one of them has ended.
bool Run::resume(Step& step) {
  Frame& frame = frames_.back();
  if (!frame.flow) {
    frame.flow = step.instance->op().begin();
    for (size_t i = 0; i < step.own_inputs; ++i) {
      Value* input = frame.input(step.inputs[i]);
      Value& value = values_.emplace_back(input ? *input : Value());
      if (!value.is_none() && i < 32 && (step.last_uses >> i & 1) != 0) input->reset();
    }
  }
  bool is_ready = true;
  for (size_t i = 0; device_ && i < values_.size(); ++i) {
    if (!frame.flow->hands_on(i) && !device_->read_back(values_[i])) is_ready = false;
  }
  if (!is_ready) return false;
  const int subgraph = frame.flow->next(values_, session_.workspace());
  if (subgraph != Flow::kDone) {
    enter(*step.subplans[subgraph]);
    return true;
  }
  require(values_.size() >= step.outputs.size(), "it gives {} values for {} outputs",
          values_.size(), step.outputs.size());
  for (size_t i = 0; i < step.outputs.size(); ++i) {
    frame.slots[step.outputs[i]] = std::move(values_[i]);
  }
  values_.clear();
  frame.flow.reset();
  complete(step);
  return true;
}

void Run::complete(const Step& step) {
  Frame& frame = frames_.back();
  for (const Slot slot : step.expiring) frame.slots[slot].reset();
  ++frame.next;
}

// Adds the node and its inputs to the exception being handled.
void Run::fail_in_step() {
  const Error error = current_error();
  Frame& frame = frames_.back();
  if (frame.next == frame.plan->steps.size()) throw error;
  const bool is_refusal = error.code == Code::InvalidInput || error.code == Code::Limit;
  if (is_refusal && !session_.model().bytes.empty()) {
    rehearse(session_.model(), outlines_, fetches_, session_.workspace());
  }
  const Step& step = frame.step();
  std::vector<Value*> inputs;
  for (size_t i = 0; i < step.own_inputs; ++i) inputs.push_back(frame.input(step.inputs[i]));
  fail_at(step.label, inputs, step.input_orders, error);
}

}  // namespace onnxlet
