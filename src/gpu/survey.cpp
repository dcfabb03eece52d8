#include "gpu/survey.h"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <unordered_map>

#include "gpu/narrow_weights.h"
#include "gpu/table.h"
#include "ops/table.h"

namespace onnxlet::gpu {
namespace {

// A run on the GPU costs a millisecond or two before any work, in which a CPU gets through about
// this many bytes of weights once, or a small convolution of a picture of this many elements.
constexpr uint64_t kLeastWeightBytes = 8 << 20;
constexpr int64_t kLeastPictureElements = 1 << 16;

uint64_t bytes_of(const Edge* edge) {
  if (!edge || !edge->constant) return 0;
  return byte_size(edge->constant->tensor.type(), edge->constant->tensor.size());
}

bool needs_on_host(const Node& node, size_t input) {
  if (!node.subgraphs().empty()) return input < (node.is("Loop") ? 2 : node.is("If") ? 1 : 0);
  if (const KernelRow* row = find_kernel_row(node)) {
    return row->reads_on_host(input) || (input < 32 && (row->checked_inputs >> input & 1) != 0);
  }
  return has_any(&node, input > 0 ? kShapedByValues | kShapedByAllValues : kShapedByAllValues);
}

// Shape arithmetic is what takes nothing but shapes from the feeds, or goes into a shape.
void find_shape_arithmetic(Graph& graph, bool is_main) {
  constexpr uint32_t kHasData = 1;
  constexpr uint32_t kForHost = 2;
  for (const auto& edge : graph.edges) edge->scratch = 0;
  for (const Port& port : graph.inputs) port.edge->scratch = is_main ? kHasData : 0;
  for (const auto& node : graph.nodes) {
    const auto has_data = [](const Edge* edge) { return edge && edge->scratch == kHasData; };
    const bool takes_data =
        !has_any(node.get(), kReadsShape) && std::ranges::any_of(node->inputs(), has_data);
    node->scratch = takes_data ? kNothing : kPrefersHost;
    for (Edge* output : node->outputs) {
      if (output && takes_data) output->scratch = kHasData;
    }
  }
  for (const auto& node : graph.nodes | std::views::reverse) {
    const auto is_for_host = [](const Edge* edge) { return edge && edge->scratch == kForHost; };
    const bool feeds_host =
        !has_any(node.get(), kReadsShape) && std::ranges::any_of(node->outputs, is_for_host);
    if (feeds_host) node->scratch = kPrefersHost;
    for (size_t i = 0; i < node->own_input_count(); ++i) {
      if (node->input(i) && (feeds_host || needs_on_host(*node, i))) {
        node->input(i)->scratch = kForHost;
      }
    }
  }
}

// An island is a set of nodes that hand tensors to each other on the GPU.
void find_small_islands(Graph& graph, const Limits& limits) {
  const size_t count = graph.nodes.size();
  std::vector<const KernelRow*> rows(count);
  std::vector<size_t> parents(count);
  std::iota(parents.begin(), parents.end(), 0);
  const auto root = [&](size_t node) {
    while (parents[node] != node) node = parents[node] = parents[parents[node]];
    return node;
  };
  std::vector<bool> pays(count);
  for (size_t i = 0; i < count; ++i) {
    Node& node = *graph.nodes[i];
    node.scratch = i;
    if (lasting_obstacle(node, limits).empty()) rows[i] = find_kernel_row(node);
    // What a subgraph takes and gives may be on the GPU.
    const bool has_subgraphs = !node.subgraphs().empty();
    pays[i] = has_subgraphs || (rows[i] && rows[i]->weight == Weight::Heavy);
    if (!rows[i] && !has_subgraphs) continue;
    for (const Edge* input : node.inputs()) {
      const Node* producer = input ? input->producer : nullptr;
      if (!producer || (!rows[producer->scratch] && producer->subgraphs().empty())) continue;
      const size_t other = root(producer->scratch);
      pays[i] = pays[i] || pays[other];
      parents[other] = i;
    }
  }
  for (size_t i = 0; i < count; ++i) {
    graph.nodes[i]->scratch = pays[root(i)] ? kPrefersHost : kSmallIsland;
  }
}

bool may_take_large_picture(const Graph& graph) {
  return std::ranges::any_of(graph.inputs, [](const Port& port) {
    const int64_t count = count_of(port.edge);
    return count < 0 || count >= kLeastPictureElements;
  });
}

void require_gain(Graph& graph, const Limits& limits) {
  uint64_t on_gpu = 0;
  uint64_t on_cpu = 0;
  bool has_pictures = false;
  graph.for_each_graph([&](const Graph& level) {
    for (const auto& node : level.nodes) {
      const bool has_shader = lasting_obstacle(*node, limits).empty();
      if (!has_shader && has_any(node.get(), kPicks)) continue;
      for (const Edge* input : node->inputs()) (has_shader ? on_gpu : on_cpu) += bytes_of(input);
      has_pictures = has_pictures || (has_shader && has_any(node.get(), kWantsChannelsLast) &&
                                      rank_of(node->input(1)) >= 4);
    }
  });
  if (on_cpu > on_gpu / 8) fail(Code::Unsupported, "too much of the model has no shader");
  if (on_gpu < kLeastWeightBytes && !(has_pictures && may_take_large_picture(graph))) {
    fail(Code::Unsupported, "the model is too small to repay the trip");
  }
}

}  // namespace

void survey_graph(Graph& graph, Policy policy, const Limits& limits) {
  if (policy == Policy::Always) {
    graph.for_each_graph([&](Graph& level) { find_shape_arithmetic(level, &level == &graph); });
    return;
  }
  require_gain(graph, limits);
  graph.for_each_graph([](Graph& level) {
    for (const auto& node : level.nodes) node->scratch = kPrefersHost;
  });
  find_small_islands(graph, limits);
}

uint64_t bytes_for_gpu(Graph& graph, const Limits& limits) {
  // Weights that passes have made of one, such as a table and its transpose, count once.
  std::unordered_map<const Constant*, bool> is_counted;
  uint64_t bytes = 0;
  const auto count = [&](const auto& self, const Constant* constant) -> void {
    if (!constant || std::exchange(is_counted[constant], true)) return;
    if (!constant->recipe) {
      bytes += byte_size(constant->tensor.type(), constant->tensor.size());
      return;
    }
    for (const auto& input : constant->recipe->inputs) self(self, input.get());
  };
  graph.for_each_graph([&](const Graph& level) {
    for (const auto& node : level.nodes) {
      if (!lasting_obstacle(*node, limits).empty()) continue;
      for (const Edge* input : node->inputs())
        count(count, input ? input->constant.get() : nullptr);
    }
  });
  return bytes;
}

std::string lasting_obstacle(const Node& node, const Limits& limits) {
  const KernelRow* row = find_kernel_row(node);
  if (!row) return has_any(&node, kReadsShape) ? kIsShapeArithmetic : "its operator has no shader";
  for (size_t i = 0; i < node.inputs().size(); ++i) {
    const Edge* edge = node.input(i);
    if (!edge || row->reads_on_host(i)) continue;
    const DType type = edge->constant ? edge->constant->tensor.type() : edge->type;
    if (type != DType::Undefined && !is_in(type, row->types)) return wrong_type(type);
    if (bytes_of(edge) > limits.buffer_bytes && held_bytes(*edge) > limits.buffer_bytes) {
      return format("its weights of {} bytes are past the GPU's limit of {}", held_bytes(*edge),
                    limits.buffer_bytes);
    }
  }
  return {};
}

std::string wrong_type(DType type) { return format("its shader does not take {}", type); }

}  // namespace onnxlet::gpu
