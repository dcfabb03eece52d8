// onnxlet.Chain: several float32 elementwise operators in one pass over memory.
#pragma once

#include <span>

#include "ops/op.h"

namespace onnxlet {

inline constexpr size_t kLongestChain = 15;

// A Chain's values are numbered: first the result of each step, then the inputs.
struct ChainProgram final : NodeData {
  static constexpr size_t kMostInputs = kLongestChain + 1;
  static constexpr size_t kMostValues = kLongestChain + kMostInputs;

  struct Step {
    bool is_binary() const { return function.kind == UnaryFunction::Kind::Identity; }

    UnaryFunction function;
    BinaryKind kind = BinaryKind::Add;
    uint8_t operands[2] = {};  // the same value twice for a function
  };

  size_t length = 0;
  Step steps[kLongestChain];
};

class ChainDescription : public Op {
 protected:
  using Step = ChainProgram::Step;
  using Shapes = Shape[ChainProgram::kMostValues];

  explicit ChainDescription(NodeReader& node) : program_(node.node().data_as<ChainProgram>()) {}

  // Checks the inputs and declares the output, leaving the shape of every value in `shapes`.
  void declare(ReshapeCall& call, Shapes& shapes) const;

  ChainProgram program_;
};

// Whether the node is an elementwise one that a chain can hold. Its type must be known.
bool is_chainable(const Node& node);

// Adds a Chain that gives what the last of `nodes` gives, and returns its output. The nodes are in
// running order, and each but the last is read by a later one.
Edge* add_chain(Graph& graph, std::span<Node* const> nodes);

}  // namespace onnxlet
