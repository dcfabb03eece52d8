#include "runtime/loader.h"

#include <algorithm>

#include "core/sort.h"
#include "onnx/bools.h"
#include "onnx/import.h"
#include "passes/exporters/exporters.h"
#include "passes/lower.h"
#include "passes/optimize.h"
#include "runtime/feeds.h"
#include "runtime/inspect.h"
#include "runtime/plan.h"
#include "runtime/rehearsal.h"
#include "runtime/seal.h"

namespace onnxlet {
namespace {

// Enough of a weight to tell it from that of another training.
constexpr size_t kSealedBytes = 1024;

// Overrides symbolic dimensions, and notes on the inputs' edges what feeds are checked against.
void fix_inputs(Graph& graph, std::span<const Dimension> overrides) {
  for (Port& port : graph.inputs) {
    if (port.declared.kind != ValueType::Kind::Tensor) continue;
    port.edge->type = port.declared.element;
    if (!has_checked_shape(port)) continue;
    if (port.declared.shape->size() > kMaxRank) {
      fail(Code::Limit, "input \"{}\" has more than {} dimensions", port.name, kMaxRank);
    }
    port.edge->dims.emplace();
    for (Dimension& dim : *port.declared.shape) {
      for (const Dimension& fixed : overrides) {
        if (dim.size == kUnknownDim && dim.symbol == fixed.symbol) dim.size = fixed.size;
      }
      port.edge->dims->push_back(dim.size <= kMaxElements ? dim.size : kUnknownDim);
    }
  }
}

// Gives the outputs that have no declared type what passes have found out.
void declare_outputs(Graph& graph) {
  for (Port& port : graph.outputs) {
    if (port.declared.kind != ValueType::Kind::Unknown || port.edge->type == DType::Undefined)
      continue;
    port.declared.kind = ValueType::Kind::Tensor;
    port.declared.element = port.edge->type;
    if (!port.edge->dims) continue;
    port.declared.shape.emplace();
    for (const int64_t dim : *port.edge->dims) {
      port.declared.shape->push_back({std::max(dim, kUnknownDim), {}});
    }
  }
}

// The constants whose elements passes and attribute checks may read.
std::vector<Constant*> early_constants(Graph& graph) {
  std::vector<Constant*> constants;
  graph.for_each_graph([&](const Graph& level) {
    for (const auto& edge : level.edges) {
      if (!edge->constant || edge->known()) continue;
      const Tensor& tensor = edge->constant->tensor;
      if (byte_size(tensor.type(), tensor.size()) <= kSmallConstantBytes) {
        constants.push_back(edge->constant.get());
      }
    }
    for (const auto& node : level.nodes) {
      for (const Attribute& attribute : node->attributes) {
        if (attribute.tensor) constants.push_back(attribute.tensor.get());
      }
    }
  });
  return constants;
}

// Empty reads at the end of what the model needs of each file of external data.
std::vector<Read> ends_of_files(Graph& graph) {
  std::vector<Read> reads;
  graph.for_each_graph([&](const Graph& level) {
    for (const auto& edge : level.edges) {
      const Constant* constant = edge->constant.get();
      if (!constant || !constant->location || constant->location->file.empty()) continue;
      Location end = *constant->location;
      end.offset += byte_size(constant->tensor.type(), constant->tensor.size());
      if (reads.empty() || reads.back().location.file != end.file) reads.emplace_back();
      if (end.offset > reads.back().location.offset) reads.back() = {end, {}, constant->name};
    }
  });
  return reads;
}

// The size and file offset of the stored tensor that a constant is made from.
using Heft = std::pair<uint64_t, uint64_t>;

Heft heft_of(const Constant* constant) {
  // A recipe's weight is nearly always its first input.
  while (constant && constant->recipe && !constant->recipe->inputs.empty()) {
    constant = constant->recipe->inputs[0].get();
  }
  if (!constant || !constant->location) return {};
  return {byte_size(constant->tensor.type(), constant->tensor.size()), constant->location->offset};
}

// Orders steps for the least peak memory, with the next one last. The largest weights go first, so
// that later ones fill the room of their raw forms, and steps that share one come together.
void order_by_weight(std::vector<PendingStep>& steps) {
  std::vector<Heft> hefts(steps.size());
  for (size_t i = 0; i < steps.size(); ++i) {
    for (const Edge* edge : steps[i].node->inputs()) {
      if (edge) hefts[i] = std::max(hefts[i], heft_of(edge->constant.get()));
    }
  }
  const auto is_lighter = [&](size_t a, size_t b) { return hefts[a] < hefts[b]; };
  std::vector<PendingStep> ordered;
  for (const size_t i : sorted_order(steps.size(), is_lighter)) ordered.push_back(steps[i]);
  steps = std::move(ordered);
}

}  // namespace

struct Loader::State {
  // Loads what it can, and returns whether that was all. If not, `read` says what it needs.
  bool load(Constant& constant) {
    if (constant.is_loaded()) return true;
    if (constant.location) {
      constant.tensor = Tensor(constant.tensor.type(), constant.tensor.shape());
      read = {*constant.location, {constant.tensor.raw(), constant.tensor.bytes()}, constant.name};
      being_read = &constant;
      return false;
    }
    for (const auto& input : constant.recipe->inputs) {
      if (input && !load(*input)) return false;
    }
    constant.tensor = constant.recipe->compute(workspace);
    constant.recipe.reset();
    workspace.pool().clear();
    return true;
  }

  void prepare(uint64_t file_bytes) {
    Graph& graph = *model.graph;
    check_and_lower(graph);
    if (options.int8_activations) allow_int8_activations(graph);
    graph.for_each_graph([](Graph& level) {
      restore_atan2(level);
      take_computed_sizes_literally(level);
    });
    Folding folding(workspace, file_bytes);
    if (options.optimize) {
      optimize(graph, folding);
    } else {
      widen_without_optimizing(graph, folding);
    }
    graph.for_each_graph([](Graph& level) { level.tidy(); });
    if (!options.extra_ports.outputs.empty()) declare_outputs(graph);
    if (accelerator) accelerator->survey(graph);
    plan = make_plan(graph, pending);
    order_by_weight(pending);
  }

  static void allow_int8_activations(Graph& graph) {
    graph.for_each_graph([](Graph& level) {
      for (const auto& node : level.nodes) {
        if (node->is("com.microsoft.MatMulNBits") || node->is("com.microsoft.QMoE")) {
          node->set_integer("accuracy_level", 4);
        }
      }
    });
  }

  void add_to_seal(const Location& place, std::span<const std::byte> bytes) {
    if (!model.defaults.empty() || !options.seal.empty()) seal.add(place, bytes);
  }

  bool advance(uint64_t file_bytes) {
    if (!unopened.empty()) {
      read = std::move(unopened.back());
      unopened.pop_back();
      return false;
    }
    if (being_read) {
      add_to_seal(read.location, read.target.first(std::min(read.target.size(), kSealedBytes)));
      normalise_bools(std::exchange(being_read, nullptr)->tensor);
    }
    for (; !early.empty(); early.pop_back()) {
      if (!load(*early.back())) return false;
    }
    if (!plan) prepare(file_bytes);
    for (; !pending.empty(); pending.pop_back()) {
      for (const Edge* edge : pending.back().node->inputs()) {
        if (edge && edge->constant && !load(*edge->constant)) return false;
      }
      pending.back().create(accelerator.get(), workspace);
    }
    return true;
  }

  Model model;
  LoadOptions options;
  ThreadPool& threads;
  std::unique_ptr<Accelerator> accelerator;
  Workspace workspace{threads};
  Seal seal{options.seal};
  std::vector<Read> unopened{};
  std::vector<Constant*> early{};
  std::unique_ptr<Plan> plan{};
  std::vector<PendingStep> pending{};
  std::vector<std::byte> source{};
  Read read{};
  Constant* being_read = nullptr;
};

Loader::Loader(std::span<const std::byte> model, LoadOptions options, ThreadPool& threads,
               std::unique_ptr<Accelerator> accelerator) {
  allowance_.spend(model.size(), [&] {
    state_.reset(new State{import_model(model, options.extra_ports), std::move(options), threads,
                           std::move(accelerator)});
    state_->add_to_seal({}, model);
    Graph& graph = *state_->model.graph;
    require_supported(state_->model);
    fix_inputs(graph, state_->options.dimension_overrides);
    state_->unopened = ends_of_files(graph);
    state_->early = early_constants(graph);
  });
  if (state_->options.optimize && model.size() <= kMaxRehearsedModelBytes) {
    state_->source.assign(model.begin(), model.end());
  }
}

Loader::~Loader() = default;

const Read* Loader::advance(uint64_t file_bytes) {
  bool is_done = false;
  try {
    allowance_.spend(file_bytes, [&] { is_done = state_->advance(file_bytes); });
  } catch (Error& error) {
    if (error.code == Code::InvalidInput) error.code = Code::InvalidModel;
    throw;
  }
  return is_done ? nullptr : &state_->read;
}

uint64_t Loader::stored_bytes() const { return state_->model.stored_bytes; }

const std::vector<std::string>& Loader::defaults() const { return state_->model.defaults; }

const std::string& Loader::seal() const { return state_->seal.text(); }

std::unique_ptr<Session> Loader::take_session() {
  Graph& graph = *state_->model.graph;
  return std::make_unique<Session>(
      std::move(graph.inputs), std::move(graph.outputs), std::move(state_->plan),
      WrittenModel{std::move(state_->source), std::move(state_->options.extra_ports)},
      std::move(state_->accelerator), state_->threads);
}

}  // namespace onnxlet
