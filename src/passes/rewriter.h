// Applies rules to every node of a graph and of its subgraphs, in one sweep from inputs to outputs.
#pragma once

#include <span>
#include <vector>

#include "passes/analysis/infer.h"
#include "passes/fold.h"
#include "passes/match.h"

namespace onnxlet {

class Rewriter;

// A rule looks back from a node, and returns whether it rewrote anything. Everything upstream has
// been inferred, folded and rewritten by then, and nodes that nothing needs read nothing.
// A rule matches first and changes the graph afterwards: an Error while matching means no match.
using Rule = bool (*)(Rewriter& rewriter, Node& node);

// Nodes that a rule adds are visited next, in the order of their adding. So one that computes a
// new weight from constants is a constant by the time the next rule sees it.
class Rewriter {
 public:
  // For the sweeps of `graph` and its subgraphs.
  Rewriter(Graph& graph, Folding& folding);

  // The first rule that fires at a node is the last to see it. `prepare` sees each graph first.
  void sweep(Graph& graph, std::span<const Rule> rules, void (*prepare)(Graph&) = nullptr);

  Graph& graph() const { return *graph_; }

  // A node with one output, named after the one that is being visited.
  Node& add(std::string_view op, std::initializer_list<Edge*> inputs);
  Edge* emit(std::string_view op, std::initializer_list<Edge*> inputs);
  // The same operator, attributes and inputs, with new outputs.
  Node& copy(const Node& node);
  Edge* ints(Ints values);
  Edge* scalar(double value);
  // A float32 vector that holds one value throughout.
  Edge* filled(int64_t count, double value);
  Edge* reshaped(Edge* edge, const Shape& shape);
  // The elements of a constant, shaped to broadcast along one axis of `other`.
  Edge* along(Edge* constant, const Edge* other, int axis);
  // Merges with a Transpose that makes the edge, and adds no node for the identity.
  Edge* transposed(Edge* edge, const Shape& permutation);

  // These two return true, for a rule to pass on.
  // Whatever reads the node's first output reads `with` instead.
  bool replace(Node& node, Edge* with);
  // For a `producer` that has been changed to do the work of `node`, its sole reader, too.
  bool absorb(Node& producer, Node& node);

  void replace(Edge* old, Edge* with);
  void set_input(Node& node, size_t index, Edge* edge);
  // Shows the rules the current node again, after those that were added.
  void revisit() { revisits_ = true; }

  static bool was_visited(const Node& node);

 private:
  void visit(Node& node);
  void apply_rules(Node& node);
  void sweep_subgraphs(Node& node);
  void drop_unneeded();

  Folding& folding_;
  Inference inference_;
  std::span<const Rule> rules_;
  void (*prepare_)(Graph&) = nullptr;
  Graph* graph_ = nullptr;
  Node* current_ = nullptr;
  bool revisits_ = false;
  size_t spare_rewrites_ = 0;
  std::vector<Node*> maybe_unneeded_;
};

}  // namespace onnxlet
