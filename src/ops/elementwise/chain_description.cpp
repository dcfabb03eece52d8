#include "ops/elementwise/chain_description.h"

#include <algorithm>

#include "ops/elementwise/unary.h"

namespace onnxlet {
namespace {

using Step = ChainProgram::Step;

std::optional<Step> step_of(const Node& node) {
  if (const auto function = function_of(node)) {
    return function->has_vector_loop() ? std::optional(Step{*function}) : std::nullopt;
  }
  // Before opset 7, operands broadcast by other rules.
  if (node.opset < 7 || node.inputs().size() != 2) return std::nullopt;
  if (node.is("Sum")) return Step{};
  // In the order of BinaryKind.
  constexpr const char* kNames[] = {"Add", "Sub", "Mul", "Div", "Min", "Max", "PRelu"};
  for (size_t i = 0; i < std::size(kNames); ++i) {
    if (node.is(kNames[i])) return Step{{}, static_cast<BinaryKind>(i)};
  }
  return std::nullopt;
}

}  // namespace

void ChainDescription::declare(ReshapeCall& call, Shapes& shapes) const {
  for (size_t i = 0; i < call.input_count(); ++i) {
    call.require_type(i, types(DType::Float32));
    shapes[program_.length + i] = call.shape(i);
  }
  for (size_t i = 0; i < program_.length; ++i) {
    const Step& step = program_.steps[i];
    shapes[i] = broadcast(shapes[step.operands[0]], shapes[step.operands[1]]);
  }
  call.declare(0, DType::Float32, shapes[program_.length - 1]);
}

bool is_chainable(const Node& node) {
  return node.output() && node.output()->type == DType::Float32 && step_of(node);
}

Edge* add_chain(Graph& graph, std::span<Node* const> nodes) {
  Node& chain = graph.add_node(*nodes.back(), "onnxlet.Chain", {});
  Edge* values[ChainProgram::kMostValues];
  size_t value_count = 0;
  for (const Node* node : nodes) values[value_count++] = node->output();
  const auto program = std::make_shared<ChainProgram>();
  for (size_t i = 0; i < nodes.size(); ++i) {
    Step step = *step_of(*nodes[i]);
    for (size_t side = 0; side < 2; ++side) {
      Edge* edge = nodes[i]->input(step.is_binary() ? side : 0);
      const size_t value = std::find(values, values + value_count, edge) - values;
      if (value == value_count) {
        values[value_count++] = edge;
        chain.set_input(value - nodes.size(), edge);
      }
      step.operands[side] = value;
    }
    program->steps[program->length++] = step;
  }
  chain.data = program;
  return chain.output();
}

}  // namespace onnxlet
