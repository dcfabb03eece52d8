// What the loader and the executor ask of a second device. src/gpu implements it, and only the
// WebGPU build links that.
#pragma once

#include <memory>
#include <span>

#include "core/value.h"
#include "graph/graph.h"
#include "runtime/profile.h"

namespace onnxlet {

struct Step;

// What becomes of an output after a run. With an accelerator, a resident one lies on that.
enum class Fetch : uint8_t { Skip, Copy, Resident };

// How one step runs on the device, or why it does not.
class Placement {
 public:
  virtual ~Placement() = default;

  // Whether the device takes the step's constants, so that the CPU's operator is to pack none.
  virtual bool holds_constants() const = 0;
  // Takes one of them, and returns what the step is to keep as that input.
  virtual Value hold(size_t input, Constant& constant) = 0;
};

// One run's use of the device. A call that returns false has asked for tensors to be read back:
// the run is to pause until the host has done that, and then to make the same call again.
class DeviceRun {
 public:
  virtual ~DeviceRun() = default;

  // To be called when a run goes on. Throws the faults that the device has reported. Returns false
  // if what was computed is void, and a new DeviceRun must start over.
  virtual bool resume() = 0;

  // Runs a step on either device, and notes which in `record`, unless that is null. `place` is
  // that record's in the profile.
  virtual bool execute(Step& step, std::span<Value* const> inputs, std::span<Value* const> outputs,
                       NodeRecord* record, size_t place) = 0;

  // Sees to it that the value's elements are on the host.
  virtual bool read_back(Value& value) = 0;

  // Puts the outputs of the run where they are wanted.
  virtual bool deliver(std::span<Value> outputs, std::span<const Fetch> fetches) = 0;

  // Whether so many commands wait that the run should pause, for the host to submit them.
  virtual bool is_full() const = 0;
};

// A session's use of the device.
class Accelerator {
 public:
  virtual ~Accelerator() = default;

  // Looks over the optimized graph, and leaves its findings in the nodes' `scratch`. Throws
  // Unsupported if the caller gave a choice, and the model is better left to the CPU.
  virtual void survey(Graph& graph) = 0;
  virtual std::unique_ptr<Placement> place(const Node& node, Workspace& workspace) = 0;

  virtual std::unique_ptr<DeviceRun> begin_run(Workspace& workspace,
                                               std::span<const Fetch> fetches) = 0;
};

}  // namespace onnxlet
