#include "runtime/inspect.h"

#include <unordered_map>

#include "ops/table.h"

namespace onnxlet {

std::vector<OperatorUse> list_operators(Model& model) {
  constexpr size_t kMostOperators = 2000;
  std::vector<OperatorUse> uses;
  std::unordered_map<std::string, size_t> places;
  model.graph->for_each_graph([&](const Graph& graph) {
    for (const auto& node : graph.nodes) {
      const size_t i =
          places.emplace(format("{} {}", node->op, node->opset), uses.size()).first->second;
      if (i == kMostOperators) {
        fail(Code::Limit, "a model may use at most {} different operators", kMostOperators);
      }
      if (i == uses.size()) {
        const bool is_supported = find_row(*node) && !node->op.starts_with("onnxlet.");
        uses.push_back({node->op, node->opset, 0, is_supported});
      }
      ++uses[i].count;
    }
  });
  return uses;
}

void require_supported(Model& model) {
  std::string list;
  for (const OperatorUse& use : list_operators(model)) {
    if (use.is_supported) continue;
    list += format("{}{} (opset {})", list.empty() ? "" : ", ", use.op, use.opset);
  }
  if (list.empty()) return;
  fail(Code::Unsupported,
       "the model uses operators that are not supported: {}. Export it with standard ONNX "
       "operators of opset {} or lower in their place",
       list, kLatestOpset);
}

}  // namespace onnxlet
