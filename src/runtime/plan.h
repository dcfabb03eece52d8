// A graph in the form that the executor runs: no names are looked up, and lifetimes are known.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "graph/graph.h"
#include "ops/instance.h"
#include "runtime/accelerator.h"
#include "runtime/model_terms.h"

namespace onnxlet {

// The place of a value in a frame. Values whose lifetimes do not overlap share one.
using Slot = uint32_t;
inline constexpr Slot kNoSlot = UINT32_MAX;

struct Plan;

struct Step {
  struct Input {
    Slot slot = kNoSlot;
    std::unique_ptr<Value> constant;  // an input with neither is left out
  };

  std::optional<Instance> instance;
  std::unique_ptr<Placement> placement;  // in a session that has an accelerator
  std::vector<Input> inputs;             // as Node::inputs, with the captures
  size_t own_inputs = 0;
  uint32_t last_uses = 0;  // as Instance::execute takes them
  std::vector<Slot> outputs;
  std::vector<Slot> expiring;  // emptied after the step
  std::vector<std::unique_ptr<Plan>> subplans;

  // For errors and profiles.
  std::string name;
  std::string op;     // the operator that runs
  std::string label;  // as Node::label
  AxisOrders input_orders;
  std::vector<int64_t> output_order;
};

struct Plan {
  std::vector<Step> steps;
  std::vector<Slot> inputs;    // kNoSlot for one that nothing reads
  std::vector<Slot> captures;  // likewise
  std::vector<Slot> outputs;
  size_t slot_count = 0;
  // The empty slots of the last frame, for the next one.
  std::vector<Value> spare_slots;
};

// A step that still lacks its operator and constants.
struct PendingStep {
  // Creates the operator. The node's constants are loaded, and the graph lets go of those that no
  // other step needs.
  void create(Accelerator* accelerator, Workspace& workspace) const;

  Node* node;
  Step* step;
};

// For each step, whether the outputs can do without it, when some of them are skipped. It is empty
// if none is, and also if all are: that is how a GPU is shown every step ahead of the first run.
std::vector<bool> needless_steps(const Plan& plan, std::span<const Fetch> fetches);

// Lays out a tidy graph and its subgraphs, and appends all their steps to `pending`.
std::unique_ptr<Plan> make_plan(Graph& graph, std::vector<PendingStep>& pending);

}  // namespace onnxlet
