// The one representation of a model, from import to planning.
#pragma once

#include <initializer_list>
#include <memory>
#include <string>
#include <vector>

#include "core/function_ref.h"
#include "graph/node.h"

namespace onnxlet {

// An input or output of a graph.
struct Port {
  std::string name;
  Edge* edge = nullptr;
  ValueType declared;
};

// A rewrite adds nodes, points readers at their outputs with `replace`, and leaves the rest to
// `tidy`. Nodes and edges keep their addresses until then.
class Graph {
 public:
  Graph();
  ~Graph();

  Edge* add_edge(std::string_view name = {});
  Edge* add_constant(std::shared_ptr<Constant> constant);
  Edge* add_constant(Tensor tensor);
  Node& add_node();
  // A node at the latest opset with new output edges. Errors know it as `origin`, the node
  // that it stands in for.
  Node& add_node(const Node& origin, std::string_view op, std::initializer_list<Edge*> inputs,
                 size_t output_count = 1);
  // Gives a node a new last output.
  Edge* add_output(Node& node);
  // Gives the graph one.
  void add_output(Port port);

  // Everything that reads `old`, graph outputs included, reads `with` from now on. The producer of
  // `with` is left as it is, so that a node can be put behind `old`.
  void replace(Edge* old, Edge* with);
  // The same for graph outputs alone.
  void replace_in_outputs(Edge* old, Edge* with);

  // Puts nodes after those that they read, and otherwise keeps their order. Drops the nodes, edges
  // and constants that no output needs. Throws if there is a cycle.
  void tidy();

  // Visits this graph and then, at every depth, those within the nodes that it has afterwards.
  void for_each_graph(FunctionRef<void(Graph&)> visit);

  std::vector<std::unique_ptr<Node>> nodes;
  std::vector<std::unique_ptr<Edge>> edges;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  // A subgraph's stand-ins for the values of the enclosing graph that it reads. Its node has those
  // as further inputs. Constants are shared instead.
  std::vector<Edge*> captures;
};

}  // namespace onnxlet
