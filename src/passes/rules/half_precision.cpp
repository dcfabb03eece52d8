// Results keep their float32 digits from one operator to the next. They are rounded wherever the
// model can tell: at its outputs, before comparisons, Floor and the like, and where it casts to
// 16 bits and back. A Cast to float16 before arithmetic does not round: converters put one behind
// every input of a model that was trained in float32.
#include "passes/rules/half_precision.h"

#include <algorithm>
#include <unordered_map>

#include "graph/narrow_original.h"
#include "passes/match.h"
#include "passes/rules/tied_weights.h"

namespace onnxlet {
namespace {

bool is_half(const Edge* edge) { return edge && is_in(edge->type, kHalves); }

bool is_arithmetic(const Node& node) {
  // Further outputs are caches, or statistics with a type of their own.
  return has_any(&node, kElementwise | kBroadcasts | kReduces | kWidens) &&
         !has_any(&node, kStepwise | kMovesData) && has_one_output(node);
}

bool is_widening_cast(const Node& node) {
  return node.is("Cast") && node.output() && is_in(node.output()->type, kFloats & ~kHalves);
}

// From a type that has more range or digits.
bool is_cast_to_float16(const Node& node) {
  return node.is("Cast") && node.output()->type == DType::Float16 &&
         is_in(node.input(0)->type, kNumbers & ~kBytes & ~types(DType::Float16));
}

// Whether all types are known, and the floats among them are one narrow type.
bool works_on_halves(const Node& node) {
  TypeSet found = 0;
  for (const Edge* input : node.inputs()) {
    if (input) found |= types(input->type);
  }
  for (const Edge* output : node.outputs) {
    if (output && output->type == DType::Undefined) return false;
  }
  // Elsewhere, inputs of different float types are an error that widening would hide.
  found &= (has_any(&node, kMixesFloats) ? kHalves : kFloats) | types(DType::Undefined);
  return found == types(DType::Float16) || found == types(DType::Bfloat16);
}

// The first of the two inputs that are the past of attention with a cache, or 0. A cache stays in
// 16 bits, and all else is widened.
size_t past_of(const Node& node) {
  const size_t past = node.is("Attention")                           ? 4
                      : node.is("com.microsoft.GroupQueryAttention") ? 3
                                                                     : 0;
  const auto is_alike = [&](const Edge* edge) {
    return !edge || edge->type == node.input(0)->type;
  };
  const bool is_plain = past > 0 && node.input(past) && !node.output(3) && is_half(node.output()) &&
                        std::ranges::all_of(node.inputs().first(3), is_alike);
  return is_plain ? past : 0;
}

class Widener {
 public:
  Widener(Folding& folding, Activations activations)
      : folding_(folding), activations_(activations) {}

  bool has_widened() const { return has_widened_; }

  // An edge's `scratch` is its place in `twins_`.
  void widen(Graph& graph) {
    graph_ = &graph;
    twins_.assign(graph.edges.size(), {});
    for (size_t i = 0; i < graph.edges.size(); ++i) graph.edges[i]->scratch = i;
    for (size_t i = 0, count = graph.nodes.size(); i < count; ++i) {
      Node& node = *graph.nodes[i];
      if (node.is("onnxlet.Narrow")) twins_[node.output()->scratch] = {node.input(0), true};
      if (is_cast_to_float16(node)) bypass(node);
      if (past_of(node) > 0 ||
          (works_on_halves(node) && (is_arithmetic(node) || follows_inputs(node)))) {
        widen(node);
      }
    }
    graph.tidy();
  }

 private:
  struct Twin {
    Edge* wide = nullptr;
    bool is_origin = false;  // the narrow edge is made from it, and not the other way round
    bool is_cast = false;    // by the model, and no arithmetic has followed
  };

  struct Weight {
    std::shared_ptr<Constant> narrow;  // keeps its address from being used again
    std::shared_ptr<Constant> wide;
  };

  // What only moves data follows its inputs, so that embedding tables and caches stay narrow.
  bool follows_inputs(const Node& node) const {
    if (!has_any(&node, kMovesData | kReadsShape) && !is_widening_cast(node)) return false;
    bool has_wide_input = false;
    for (const Edge* input : node.inputs()) {
      if (!is_half(input) || input->known()) continue;
      const Twin& twin = twins_[input->scratch];
      if (!twin.is_origin || (twin.is_cast && node.is("Cast"))) return false;
      has_wide_input = true;
    }
    return has_wide_input;
  }

  void bypass(const Node& cast) {
    Edge* wide = cast.input(0);
    if (!is_float(wide)) {
      wide = float_like(wide);
      add_cast(cast, cast.input(0), wide);
    }
    twins_[cast.output()->scratch] = {wide, true, true};
  }

  void widen(Node& node) {
    has_widened_ = true;
    bool is_cast = false;
    const size_t past = past_of(node);
    for (size_t i = 0; i < node.inputs().size(); ++i) {
      Edge* input = node.input(i);
      if (!is_half(input) || (past > 0 && (i == past || i == past + 1))) continue;
      Twin& twin = twins_[input->scratch];
      if (!twin.wide) twin.wide = widened(node, i);
      node.set_input(i, twin.wide);
      node.origin.is_float16 =
          activations_ == Activations::MayNarrow && input->type == DType::Float16;
      is_cast |= twin.is_cast && !is_arithmetic(node) && past == 0;
    }
    for (Edge*& output : std::span(node.outputs).first(past > 0 ? 1 : node.outputs.size())) {
      if (!is_half(output)) continue;
      // The Cast takes over the old edge. It is dropped unless something still reads that.
      Edge* narrow = std::exchange(output, float_like(output));
      output->producer = &node;
      add_cast(node, output, narrow);
      twins_[narrow->scratch] = {output, true, is_cast};
    }
  }

  // Branches often share their weights, and then share the wide ones too.
  Edge* widened(Node& reader, size_t index) {
    Edge* narrow = reader.input(index);
    if (const auto found = weights_.find(narrow->constant.get()); found != weights_.end()) {
      return graph_->add_constant(found->second.wide);
    }
    Edge* wide = float_like(narrow);
    reader.set_input(index, wide);
    if (fold_node(*graph_, add_cast(reader, narrow, wide), folding_) && !narrow->known()) {
      weights_[narrow->constant.get()] = {narrow->constant, reader.input(index)->constant};
      if (is_picked_from(narrow))
        note_narrow_original(*reader.input(index)->constant, narrow->constant);
    }
    return reader.input(index);
  }

  Edge* float_like(const Edge* edge) {
    Edge* wide = graph_->add_edge();
    wide->type = DType::Float32;
    wide->dims = edge->dims;
    return wide;
  }

  Node& add_cast(const Node& origin, Edge* from, Edge* to) {
    Node& cast = graph_->add_node(origin, "Cast", {from}, 0);
    cast.outputs.push_back(to);
    to->producer = &cast;
    return cast.set_integer("to", static_cast<int64_t>(to->type));
  }

  Folding& folding_;
  Activations activations_;
  Graph* graph_ = nullptr;
  std::vector<Twin> twins_;
  std::unordered_map<const Constant*, Weight> weights_;
  bool has_widened_ = false;
};

}  // namespace

bool has_halves(Graph& graph) {
  bool is_found = false;
  graph.for_each_graph([&](const Graph& level) {
    for (const auto& edge : level.edges) is_found |= is_half(edge.get());
    for (const auto& node : level.nodes) {
      const bool names_type = node->is("Cast") && node->opset >= 6;
      is_found |= names_type && is_in(dtype_from_code(node->integer("to", 0)), kHalves);
    }
  });
  return is_found;
}

bool widen_halves(Graph& graph, Folding& folding, Activations activations) {
  Widener widener(folding, activations);
  graph.for_each_graph([&](Graph& level) { widener.widen(level); });
  return widener.has_widened();
}

}  // namespace onnxlet
