// The steps with which a node is lowered: replaced at load by nodes of other operators.
#pragma once

#include "ops/op.h"

namespace onnxlet {

using Edges = std::vector<Edge*>;

class Lowering {
 public:
  Lowering(NodeReader& node, Graph& graph) : node_(node), graph_(graph) {}

  // An input of the node, or null for one that is left out.
  Edge* operator[](size_t index) const { return node_.input(index); }
  Edge* needed(size_t index) const;

  // Adds a node at the latest opset.
  Node& add(std::string_view op, std::initializer_list<Edge*> inputs, size_t outputs = 1);
  // The same, for a node that has one output and no attribute.
  Edge* apply(std::string_view op, std::initializer_list<Edge*> inputs);
  // The same, for a node that takes over all the attributes, and checks them.
  Node& add_with_attributes(std::string_view op, std::initializer_list<Edge*> inputs);

  Edge* cast(Edge* edge, DType type);
  // In the type of the node's first input.
  Edge* cast_back(Edge* edge);

  // Constants of float32 and of int64.
  Edge* scalar(float value);
  Edge* list(const Shape& values);

 private:
  NodeReader& node_;
  Graph& graph_;
};

}  // namespace onnxlet
