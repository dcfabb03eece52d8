#include "passes/lower.h"

#include "ops/table.h"

namespace onnxlet {
namespace {

// Up to the last one that is not left out.
size_t count_present(std::span<Edge* const> edges) {
  size_t count = edges.size();
  while (count > 0 && !edges[count - 1]) --count;
  return count;
}

void check_arity(const Node& node, OpRow::Arity arity) {
  const size_t own = node.own_input_count();
  const bool is_variadic = arity.most_inputs == kOpen;
  const size_t inputs = count_present(node.inputs().first(own));
  const size_t outputs = count_present(node.outputs);
  require(is_variadic || inputs <= arity.most_inputs, "it has {} inputs, but takes at most {}",
          inputs, arity.most_inputs);
  require(arity.most_outputs == kOpen || outputs <= arity.most_outputs,
          "it has {} outputs, but gives at most {}", outputs, arity.most_outputs);
  // Of the operators with any number of inputs, only those with subgraphs have optional ones.
  const bool needs_all = is_variadic && node.subgraphs().empty();
  for (size_t i = 0; i < arity.least_inputs || (needs_all && i < own); ++i) {
    require(i < own && node.input(i), "input {} is missing", i);
  }
}

void check_or_lower(Graph& graph, Node& node, bool is_from_model) {
  const OpRow* row = find_row(node);
  if (!row) fail(Code::Unsupported, "this operator is not supported");
  if (is_from_model) check_arity(node, row->arity);
  NodeReader reader(node, false);
  if (row->implementation.create) {
    const std::unique_ptr<Op> trial(row->implementation.create(reader));
  } else {
    const std::vector<Edge*> results = row->implementation.lower(reader, graph);
    for (size_t i = 0; i < node.outputs.size(); ++i) {
      if (!node.output(i) || !node.output(i)->is_used()) continue;
      if (i >= results.size() || !results[i]) {
        fail(Code::Unsupported, "output {} is not supported", i);
      }
      graph.replace(node.output(i), results[i]);
    }
  }
  reader.finish();
}

}  // namespace

void check_and_lower(Graph& graph) {
  graph.for_each_graph([](Graph& level) {
    const size_t from_model = level.nodes.size();
    // Lowering appends nodes, which may need lowering themselves.
    for (size_t i = 0; i < level.nodes.size(); ++i) {
      Node& node = *level.nodes[i];
      try {
        check_or_lower(level, node, i < from_model);
      } catch (const Error& error) {
        fail(error.code, "{}: {}", node.label(), error.message);
      }
    }
    level.tidy();
  });
}

}  // namespace onnxlet
