// One run's use of the GPU: it sends each step to one device, and moves tensors between the two.
#pragma once

#include "gpu/placed_step.h"

namespace onnxlet::gpu {

class Executor final : public DeviceRun {
 public:
  // A run that skips all its outputs is a dry one: the host compiles the programs of its first
  // list, and drops it. It pauses at the first node that would cost the CPU time, or change its
  // state.
  Executor(Pool& pool, Workspace& workspace, std::span<const Fetch> fetches);
  ~Executor() override;

  bool resume() override;
  bool execute(Step& step, std::span<Value* const> inputs, std::span<Value* const> outputs,
               NodeRecord* record, size_t place) override;
  bool read_back(Value& value) override;
  bool deliver(std::span<Value> outputs, std::span<const Fetch> fetches) override;
  bool is_full() const override;

 private:
  // A value gets its elements only once they have arrived, since other runs may share it.
  struct Download {
    Value* value;
    Tensor elements;
  };
  struct Check {
    const Step* step;  // null for the flag of overflows
    FaultReport report;
    Tensor words{};  // once they are asked for
  };

  bool encode(Step& step, Call::Inputs inputs, std::span<Value* const> outputs, NodeRecord* record,
              size_t place);
  bool run_on_cpu(Step& step, Call::Inputs inputs, std::span<Value* const> outputs);
  std::string oversized(Call::Inputs inputs) const;
  void release_constants(Step& step);
  uint32_t overflow_flag_for(const PlacedStep& placed);
  void ask_for_reports();
  void leave_on_device(Value& value);

  Pool& pool_;
  Workspace& workspace_;
  bool is_dry_;
  std::vector<Download> downloads_;
  std::vector<Check> checks_;
  DeviceTensor overflow_flag_;  // once an activation is narrowed
  std::string obstacle_;        // why the step under way is the CPU's; kept while it waits
  bool has_sent_outputs_ = false;
  bool has_ended_ = false;
};

}  // namespace onnxlet::gpu
