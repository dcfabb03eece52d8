#include "runtime/plan.h"

#include <algorithm>

#include "ops/table.h"

namespace onnxlet {
namespace {

// While it works, an edge's `scratch` is its slot. That of a constant is the number of its readers.
class Planner {
 public:
  Planner(Plan& plan, std::vector<PendingStep>& pending) : plan_(plan), pending_(pending) {}

  void lay_out(Graph& graph) {
    for (const auto& edge : graph.edges) edge->scratch = edge->readers.size();
    for (const Port& port : graph.inputs) plan_.inputs.push_back(slot_if_read(*port.edge));
    for (Edge* edge : graph.captures) plan_.captures.push_back(slot_if_read(*edge));
    plan_.steps.resize(graph.nodes.size());
    for (size_t i = 0; i < graph.nodes.size(); ++i) add_step(*graph.nodes[i], plan_.steps[i]);
    for (const Port& port : graph.outputs) plan_.outputs.push_back(port.edge->scratch);
  }

 private:
  Slot new_slot(size_t reads) {
    if (free_.empty()) {
      free_.push_back(plan_.slot_count++);
      reads_left_.push_back(0);
    }
    const Slot slot = free_.back();
    free_.pop_back();
    reads_left_[slot] = reads;
    return slot;
  }

  Slot slot_if_read(Edge& edge) {
    if (edge.constant || !edge.is_used()) return kNoSlot;
    return edge.scratch = new_slot(edge.readers.size() + edge.ports.size());
  }

  void add_step(Node& node, Step& step) {
    step.name = node.name;
    step.label = node.label();
    step.op = has_any(&node, kExtendsStandard) ? node.op.substr(node.op.find('.') + 1) : node.op;
    step.input_orders = input_orders(node);
    step.output_order = node.origin.output_order;
    step.own_inputs = node.own_input_count();
    for (Edge* edge : node.outputs) {
      Slot slot = edge ? slot_if_read(*edge) : kNoSlot;
      if (slot == kNoSlot) slot = step.expiring.emplace_back(new_slot(0));
      step.outputs.push_back(slot);
    }
    step.inputs.resize(node.inputs().size());
    for (size_t i = 0; i < step.inputs.size(); ++i) {
      const Edge* edge = node.input(i);
      if (!edge || edge->constant) continue;
      const Slot slot = step.inputs[i].slot = edge->scratch;
      if (--reads_left_[slot] > 0) continue;
      step.expiring.push_back(slot);
      if (i < 32 && is_only_use(step, i)) step.last_uses |= 1U << i;
    }
    for (const Slot slot : step.expiring) free_.push_back(slot);
    pending_.push_back({&node, &step});
    for (Graph* subgraph : node.subgraphs())
      step.subplans.push_back(make_plan(*subgraph, pending_));
  }

  static bool is_only_use(const Step& step, size_t index) {
    for (size_t i = 0; i < index; ++i) {
      if (step.inputs[i].slot == step.inputs[index].slot) return false;
    }
    return true;
  }

  Plan& plan_;
  std::vector<PendingStep>& pending_;
  std::vector<Slot> free_;
  std::vector<Slot> reads_left_;
};

}  // namespace

void PendingStep::create(Accelerator* accelerator, Workspace& workspace) const {
  if (accelerator) step->placement = accelerator->place(*node, workspace);
  const bool is_held = accelerator && step->placement->holds_constants();
  NodeReader reader(*node, !is_held);
  try {
    step->instance.emplace(reader);
  } catch (const Error& error) {
    fail(error.code, "{}: {}", step->label, error.message);
  }
  for (size_t i = 0; i < step->inputs.size(); ++i) {
    Edge* edge = node->input(i);
    if (!edge || !edge->constant) continue;
    const Tensor& tensor = edge->constant->tensor;
    step->inputs[i].constant = std::make_unique<Value>(
        is_held ? step->placement->hold(i, *edge->constant)
                : Value(reader.is_released(i) ? tensor.placeholder() : tensor));
    if (--edge->scratch == 0) edge->constant.reset();
  }
}

std::vector<bool> needless_steps(const Plan& plan, std::span<const Fetch> fetches) {
  const size_t skipped = std::ranges::count(fetches, Fetch::Skip);
  if (skipped == 0 || skipped == fetches.size()) return {};
  // Whether the value that a slot holds after the present step is needed.
  std::vector<bool> is_live(plan.slot_count);
  for (size_t i = 0; i < fetches.size(); ++i) {
    if (fetches[i] != Fetch::Skip) is_live[plan.outputs[i]] = true;
  }
  std::vector<bool> needless(plan.steps.size());
  for (size_t i = needless.size(); i-- > 0;) {
    bool is_needed = false;
    for (const Slot slot : plan.steps[i].outputs) {
      is_needed = is_needed || is_live[slot];
      is_live[slot] = false;
    }
    needless[i] = !is_needed;
    for (const Step::Input& input : plan.steps[i].inputs) {
      if (is_needed && input.slot != kNoSlot) is_live[input.slot] = true;
    }
  }
  return needless;
}

std::unique_ptr<Plan> make_plan(Graph& graph, std::vector<PendingStep>& pending) {
  // Outputs come out of slots, so one that is a constant needs a step to put it there.
  for (const Port& port : graph.outputs) {
    if (!port.edge->constant) continue;
    Node& link = graph.add_node(Node(), "Identity", {port.edge});
    link.name = port.name;
    graph.replace_in_outputs(port.edge, link.output());
  }
  auto plan = std::make_unique<Plan>();
  Planner(*plan, pending).lay_out(graph);
  return plan;
}

}  // namespace onnxlet
