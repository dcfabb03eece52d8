// Which edge a name means.
#pragma once

#include <string_view>
#include <unordered_map>
#include <vector>

#include "graph/graph.h"
#include "onnx-ml.pb.h"

namespace onnxlet {

template <class T>
using ByName = std::unordered_map<std::string_view, T*>;

// A graph that is being imported, within the one whose node holds it.
struct Level {
  // An edge of `home`, which is this level or encloses it, as this graph can read it.
  Edge* capture(Edge* edge, const Level* home);

  Graph& graph;
  Level* outer = nullptr;
  std::vector<Edge*> captured{};  // the outer graph's edges, one for each of graph.captures
};

// The names of a graph, or of one expansion of a function, whose nodes join its caller's graph.
class Scope {
 public:
  // What attribute references and opsets within a function's body refer to.
  struct Call {
    const onnx::FunctionProto& function;
    const Scope& caller;
    ByName<const onnx::OperatorSetIdProto> opsets;
    ByName<const onnx::AttributeProto> arguments;
    ByName<const onnx::AttributeProto> defaults;
  };

  Scope(Level& level, const Scope* parent, const Call* call)
      : level(level), call(call), parent_(parent) {}

  // Throws if this scope has the name already, except that a constant may take the place of
  // another, as in onnxruntime. A null edge is an input that a call leaves out.
  void define(std::string_view name, Edge* edge);
  bool defines(std::string_view name) const { return edges_.contains(name); }

  // Null for the empty name. Throws if no scope up from this one has it.
  Edge* resolve(std::string_view name);

  Level& level;
  const Call* call;

 private:
  const Scope* parent_;
  ByName<Edge> edges_;
};

}  // namespace onnxlet
