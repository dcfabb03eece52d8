#include "passes/rewriter.h"

#include "core/error.h"
#include "passes/subgraphs.h"

namespace onnxlet {
namespace {

// Node::scratch during a sweep. A new node starts at zero.
enum State : uint8_t { kWaiting, kVisited, kDropped };

// Several times what any model takes. Past it, rules that undo each other leave a graph that is
// right, rather than a load that never ends.
constexpr size_t kMostRewritesPerNode = 32;

bool is_needed(const Node& node) {
  for (const Edge* output : node.outputs) {
    if (output && output->is_used()) return true;
  }
  return false;
}

}  // namespace

Rewriter::Rewriter(Graph& graph, Folding& folding) : folding_(folding) {
  graph.for_each_graph(
      [&](const Graph& level) { spare_rewrites_ += kMostRewritesPerNode * level.nodes.size(); });
}

void Rewriter::sweep(Graph& graph, std::span<const Rule> rules, void (*prepare)(Graph&)) {
  Graph* outer = std::exchange(graph_, &graph);
  rules_ = rules;
  prepare_ = prepare;
  for (const Port& port : graph.inputs) inference_.name_dims(*port.edge);
  if (prepare) prepare(graph);

  std::vector<Node*> pending;
  for (size_t queued = 0;;) {
    for (size_t i = graph.nodes.size(); i-- > queued;) {
      graph.nodes[i]->scratch = kWaiting;
      pending.push_back(graph.nodes[i].get());
    }
    queued = graph.nodes.size();
    if (pending.empty()) break;
    if (pending.back()->scratch != kDropped) visit(*pending.back());
    if (!std::exchange(revisits_, false)) pending.pop_back();
  }
  graph.tidy();
  graph_ = outer;
}

void Rewriter::visit(Node& node) {
  if (is_needed(node) && !inline_branch(*this, node)) {
    sweep_subgraphs(node);
    if (!fold_node(*graph_, node, folding_)) apply_rules(node);
  }
  node.scratch = kVisited;
  maybe_unneeded_.push_back(&node);
  drop_unneeded();
}

void Rewriter::apply_rules(Node& node) {
  current_ = &node;
  if (folding_.spare_errors <= 0) return;
  if (rank_of(node.output()) < 0 && !inference_.infer(node)) --folding_.spare_errors;
  if (spare_rewrites_ == 0) return;
  try {
    for (const Rule rule : rules_) {
      if (!rule(*this, node)) continue;
      --spare_rewrites_;
      break;
    }
  } catch (const Error& error) {
    // The node is ill-formed. It stays as it is, and a run reports why.
    if (error.code == Code::OutOfMemory) throw;
    --folding_.spare_errors;
  }
}

void Rewriter::sweep_subgraphs(Node& node) {
  for (Graph* subgraph : node.subgraphs()) {
    bind_captures(node, *subgraph);
    sweep(*subgraph, rules_, prepare_);
    drop_unused_captures(*this, node, *subgraph);
    drop_unneeded();
  }
}

void Rewriter::drop_unneeded() {
  while (!maybe_unneeded_.empty()) {
    Node* node = maybe_unneeded_.back();
    maybe_unneeded_.pop_back();
    if (!node || node->scratch == kDropped) continue;
    // One with many outputs would be searched for each of them, so it is left to `tidy`.
    if (node->outputs.size() > kWide || is_needed(*node)) continue;
    node->scratch = kDropped;
    for (const Edge* input : node->inputs()) {
      if (input) maybe_unneeded_.push_back(input->producer);
    }
    node->keep_inputs(0);
  }
}

bool Rewriter::was_visited(const Node& node) { return node.scratch == kVisited; }

Node& Rewriter::add(std::string_view op, std::initializer_list<Edge*> inputs) {
  return graph_->add_node(*current_, op, inputs);
}

Edge* Rewriter::emit(std::string_view op, std::initializer_list<Edge*> inputs) {
  return add(op, inputs).output();
}

Node& Rewriter::copy(const Node& node) {
  Node& added = graph_->add_node(node, node.op, {}, 0);
  added.opset = node.opset;
  added.attributes = node.attributes;
  added.layout = node.layout;
  added.activation = node.activation;
  added.data = node.data;
  for (Edge* input : node.inputs()) added.set_input(added.inputs().size(), input);
  for (const Edge* output : node.outputs) {
    if (output) {
      graph_->add_output(added);
    } else {
      added.outputs.push_back(nullptr);
    }
  }
  return added;
}

Edge* Rewriter::ints(Ints values) { return graph_->add_constant(Tensor::from_ints(values)); }

Edge* Rewriter::scalar(double value) {
  return graph_->add_constant(Tensor::scalar(static_cast<float>(value)));
}

Edge* Rewriter::filled(int64_t count, double value) {
  return emit("Expand", {scalar(value), ints(Shape{count})});
}

Edge* Rewriter::reshaped(Edge* edge, const Shape& shape) {
  if (rank_of(edge) >= 0 && dims_of(edge) == shape) return edge;
  return add("Reshape", {edge, ints(shape)}).set_integer("allowzero", 1).output();
}

Edge* Rewriter::along(Edge* constant, const Edge* other, int axis) {
  Shape shape = Shape::filled(rank_of(other) - axis, 1);
  shape[0] = count_of(constant);
  return reshaped(constant, shape);
}

Edge* Rewriter::transposed(Edge* edge, const Shape& permutation) {
  Shape order = permutation;
  if (const auto earlier = permutation_of(edge); earlier && earlier->size() == order.size()) {
    order = earlier->permuted(order);
    edge = edge->producer->input(0);
  }
  if (order == all_axes(order.size()) && rank_of(edge) == order.size()) return edge;
  Node& transpose = add("Transpose", {edge}).set_integers("perm", order);
  transpose.origin.input_order.clear();
  transpose.origin.output_order.clear();
  return transpose.output();
}

bool Rewriter::replace(Node& node, Edge* with) {
  replace(node.output(), with);
  return true;
}

bool Rewriter::absorb(Node& producer, Node& node) {
  Edge* output = producer.output();
  output->type = node.output()->type;
  output->dims = node.output()->dims;
  return replace(node, output);
}

void Rewriter::replace(Edge* old, Edge* with) {
  // A new edge inherits what was known, which keeps its symbols those of the edges downstream.
  if (with->producer && with->producer->scratch == kWaiting && !with->dims) {
    with->type = old->type;
    with->dims = old->dims;
  }
  graph_->replace(old, with);
  maybe_unneeded_.push_back(old->producer);
}

void Rewriter::set_input(Node& node, size_t index, Edge* edge) {
  if (const Edge* old = node.input(index)) maybe_unneeded_.push_back(old->producer);
  node.set_input(index, edge);
}

}  // namespace onnxlet
