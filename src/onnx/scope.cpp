#include "onnx/scope.h"

#include "core/error.h"

namespace onnxlet {

Edge* Level::capture(Edge* edge, const Level* home) {
  if (!edge || home == this) return edge;
  if (edge->constant) return graph.add_constant(edge->constant);
  captured.push_back(outer->capture(edge, home));
  return graph.captures.emplace_back(graph.add_edge(edge->name));
}

void Scope::define(std::string_view name, Edge* edge) {
  if (name.empty()) return;
  const auto [place, is_new] = edges_.emplace(name, edge);
  require(is_new || (edge && edge->constant && place->second && place->second->constant),
          "the name \"{}\" is defined twice", name);
  place->second = edge;
}

Edge* Scope::resolve(std::string_view name) {
  if (name.empty()) return nullptr;
  for (const Scope* scope = this; scope; scope = scope->parent_) {
    const auto found = scope->edges_.find(name);
    if (found == scope->edges_.end()) continue;
    Edge* edge = level.capture(found->second, &scope->level);
    if (scope != this) define(name, edge);
    return edge;
  }
  reject("\"{}\" is read, but no input, initializer or node gives it", name);
}

}  // namespace onnxlet
