#include "runtime/rehearsal.h"

#include "core/elements.h"
#include "onnx/import.h"
#include "ops/instance.h"
#include "passes/exporters/exporters.h"
#include "passes/lower.h"
#include "runtime/model_terms.h"
#include "runtime/profile.h"

namespace onnxlet {
namespace {

// Enough for the lists and numbers that decide shapes.
constexpr size_t kMostElements = 64;
constexpr double kMostMilliseconds = 1000;

bool is_small(const Tensor& tensor) {
  return tensor.size() <= kMostElements && tensor.type() != DType::String;
}

// A value of which nothing is known is none. An edge's `scratch` is the place of its value.
class Rehearsal {
 public:
  explicit Rehearsal(Workspace& workspace) : workspace_(workspace) {}

  // `given` are the graph's inputs, or a branch's captures.
  std::vector<Value> walk(Graph& graph, std::span<const Value> given) {
    graph.tidy();
    std::vector<Value> values;
    for (const auto& edge : graph.edges) {
      edge->scratch = values.size();
      values.push_back(edge->constant ? Value(edge->constant->tensor) : Value());
    }
    for (size_t i = 0; i < given.size(); ++i) {
      values[(graph.inputs.empty() ? graph.captures[i] : graph.inputs[i].edge)->scratch] = given[i];
    }
    for (const auto& node : graph.nodes) {
      if (now_ms() > deadline_) break;
      std::vector<Value*> inputs;
      for (const Edge* edge : node->inputs()) {
        inputs.push_back(edge ? &values[edge->scratch] : nullptr);
      }
      const std::vector<Value> outputs =
          node->subgraphs().empty() ? step(*node, inputs) : branch(*node, inputs);
      for (size_t i = 0; i < outputs.size(); ++i) {
        if (node->output(i)) values[node->output(i)->scratch] = outputs[i];
      }
    }
    std::vector<Value> results;
    for (const Port& port : graph.outputs) {
      if (port.edge) results.push_back(values[port.edge->scratch]);
    }
    return results;
  }

 private:
  std::vector<Value> step(const Node& node, Call::Inputs inputs) {
    bool is_computable = true;
    for (const Value* input : inputs) {
      if (input && !input->is_tensor()) return {};
      if (input && !(input->header().has_data() && is_small(input->header()))) {
        is_computable = false;
      }
    }
    std::vector<Value> outputs;
    try {
      NodeReader reader(node, false);
      Instance instance(reader);
      if ((instance.traits() & kReadsShape) != 0) is_computable = true;
      if ((instance.traits() & (kRandom | kUnboundedTime)) != 0) is_computable = false;
      for (const Tensor& output : instance.infer(inputs)) {
        const bool is_declared = output.type() != DType::Undefined;
        outputs.push_back(is_declared ? Value(output) : Value());
        is_computable = is_computable && is_declared && is_small(output);
      }
      if (!is_computable) return outputs;
      std::vector<Value*> places;
      for (Value& output : outputs) places.push_back(&output);
      instance.execute(inputs, 0, places, workspace_);
    } catch (const Error& error) {
      // The operator needs elements that are not at hand.
      if (error.code == Code::Unsupported) return {};
      fail_at(node.label(), inputs, {}, error);
    }
    return outputs;
  }

  // Follows an If whose condition is known. Loops are passed over.
  std::vector<Value> branch(const Node& node, Call::Inputs inputs) {
    if (!node.is("If") || !inputs[0]->is_tensor()) return {};
    const Tensor& condition = inputs[0]->header();
    if (!condition.has_data() || condition.type() != DType::Bool || condition.size() != 1)
      return {};
    Graph& taken = *node.find(to_int(condition) != 0 ? "then_branch" : "else_branch")->graph;
    const Graph* first = node.subgraphs()[0];
    const size_t start = 1 + (&taken == first ? 0 : first->captures.size());
    std::vector<Value> captured;
    for (size_t i = 0; i < taken.captures.size(); ++i) captured.push_back(*inputs[start + i]);
    return walk(taken, captured);
  }

  Workspace& workspace_;
  double deadline_ = now_ms() + kMostMilliseconds;
};

}  // namespace

Value outline_of(const Value& feed) {
  if (!feed.is_tensor()) return {};
  const Tensor& header = feed.header();
  return is_small(header) && !feed.reserve() ? header : header.placeholder();
}

void rehearse(const WrittenModel& model, std::span<const Value> outlines,
              std::span<const Fetch> fetches, Workspace& workspace) {
  Model imported;
  try {
    imported = import_model(model.bytes, model.extra_ports);
    check_and_lower(*imported.graph);
  } catch (const Error&) {
    // An attribute's tensor may lie in a file.
    return;
  }
  imported.graph->for_each_graph([](Graph& level) { take_computed_sizes_literally(level); });
  std::vector<Port>& outputs = imported.graph->outputs;
  for (size_t i = 0; i < fetches.size(); ++i) {
    if (fetches[i] == Fetch::Skip) outputs[i].edge = nullptr;
  }
  Rehearsal(workspace).walk(*imported.graph, outlines);
}

}  // namespace onnxlet
