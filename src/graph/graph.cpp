#include "graph/graph.h"

#include "core/error.h"

namespace onnxlet {
namespace {

enum Mark : uint8_t { kDead, kLive, kOpen, kPlaced };

void mark_live(const Graph& graph) {
  std::vector<Node*> pending;
  const auto reach = [&](const Edge* edge) {
    if (!edge || !edge->producer || edge->producer->scratch == kLive) return;
    edge->producer->scratch = kLive;
    pending.push_back(edge->producer);
  };
  for (const auto& node : graph.nodes) node->scratch = kDead;
  for (const Port& port : graph.outputs) reach(port.edge);
  while (!pending.empty()) {
    const Node* node = pending.back();
    pending.pop_back();
    for (const Edge* edge : node->inputs()) reach(edge);
  }
}

// Depth first, on a stack of its own: a chain of nodes may be very long.
std::vector<Node*> order_live(const Graph& graph) {
  struct Visit {
    Node* node;
    size_t next_input;
  };
  std::vector<Node*> order;
  std::vector<Visit> stack;
  const auto open = [&](Node* node) {
    if (node->scratch == kOpen) reject("{} is part of a cycle", node->label());
    if (node->scratch != kLive) return;
    node->scratch = kOpen;
    stack.push_back({node, 0});
  };
  for (const auto& root : graph.nodes) {
    open(root.get());
    while (!stack.empty()) {
      auto& [node, next_input] = stack.back();
      if (next_input == node->inputs().size()) {
        node->scratch = kPlaced;
        order.push_back(node);
        stack.pop_back();
      } else if (const Edge* edge = node->input(next_input++); edge && edge->producer) {
        open(edge->producer);
      }
    }
  }
  return order;
}

}  // namespace

std::shared_ptr<Constant> make_constant(Tensor tensor) {
  auto constant = std::make_shared<Constant>();
  constant->tensor = std::move(tensor);
  return constant;
}

Graph::Graph() = default;
Graph::~Graph() = default;

Edge* Graph::add_edge(std::string_view name) {
  Edge* edge = edges.emplace_back(std::make_unique<Edge>()).get();
  edge->name = name;
  return edge;
}

Edge* Graph::add_constant(std::shared_ptr<Constant> constant) {
  Edge* edge = add_edge(constant->name);
  const Shape& shape = constant->tensor.shape();
  edge->type = constant->tensor.type();
  edge->dims.emplace(shape.begin(), shape.end());
  edge->constant = std::move(constant);
  return edge;
}

Edge* Graph::add_constant(Tensor tensor) { return add_constant(make_constant(std::move(tensor))); }

Node& Graph::add_node() { return *nodes.emplace_back(std::make_unique<Node>()); }

Node& Graph::add_node(const Node& origin, std::string_view op, std::initializer_list<Edge*> inputs,
                      size_t output_count) {
  Node& node = add_node();
  node.op = op;
  node.name = origin.name;
  node.origin = origin.origin;
  node.origin.op = origin.model_op();
  for (Edge* edge : inputs) node.set_input(node.inputs().size(), edge);
  while (node.outputs.size() < output_count) add_output(node);
  return node;
}

Edge* Graph::add_output(Node& node) {
  Edge* edge = node.outputs.emplace_back(add_edge());
  edge->producer = &node;
  return edge;
}

void Graph::add_output(Port port) {
  port.edge->ports.push_back(outputs.size());
  outputs.push_back(std::move(port));
}

void Graph::replace(Edge* old, Edge* with) {
  if (old == with) return;
  for (size_t i = old->readers.size(); i-- > 0;) {
    const Reader reader = old->readers[i];
    if (reader.node != with->producer) reader.node->set_input(reader.input, with);
  }
  replace_in_outputs(old, with);
}

void Graph::replace_in_outputs(Edge* old, Edge* with) {
  for (const uint32_t port : std::exchange(old->ports, {})) {
    outputs[port].edge = with;
    with->ports.push_back(port);
  }
}

void Graph::tidy() {
  mark_live(*this);
  const std::vector<Node*> order = order_live(*this);

  // Listing the readers anew also puts them in the order of the nodes.
  for (const auto& edge : edges) {
    edge->readers.clear();
    edge->scratch = edge->producer && edge->producer->scratch == kPlaced ? kLive : kDead;
  }
  for (Node* node : order) {
    for (size_t i = 0; i < node->inputs().size(); ++i) node->list_as_reader(i);
  }
  for (const Port& port : inputs) port.edge->scratch = kLive;
  for (Edge* edge : captures) edge->scratch = kLive;
  std::erase_if(edges, [](const auto& edge) { return edge->scratch == kDead && !edge->is_used(); });

  for (auto& node : nodes) {
    if (node->scratch == kPlaced) std::ignore = node.release();
  }
  nodes.clear();
  for (Node* node : order) nodes.emplace_back(node);
}

void Graph::for_each_graph(FunctionRef<void(Graph&)> visit) {
  visit(*this);
  for (const auto& node : nodes) {
    for (Graph* subgraph : node->subgraphs()) subgraph->for_each_graph(visit);
  }
}

}  // namespace onnxlet
