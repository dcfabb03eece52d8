#include "passes/analysis/infer.h"

#include "ops/instance.h"
#include "ops/table.h"

namespace onnxlet {
namespace {

// How much is known of all of a node's inputs.
enum class Known : uint8_t { Little, Types, Ranks, Shapes };

Known knowledge_of_inputs(const Node& node) {
  Known known = Known::Shapes;
  for (const Edge* input : node.inputs()) {
    if (!input) continue;
    if (input->type == DType::Undefined) return Known::Little;
    if (!input->dims) known = Known::Types;
    for (int axis = 0; axis < rank_of(input); ++axis) {
      if (dim_of(input, axis) < 0) known = std::min(known, Known::Ranks);
    }
  }
  return known;
}

// What the operator's `reshape` gives, with 1 for every unknown size. At Known::Types, it sees
// scalars.
std::vector<Tensor> ask_reshape(Instance& instance, const Node& node, Known known) {
  std::vector<Value> values(node.inputs().size());
  std::vector<Value*> inputs(values.size());
  for (size_t i = 0; i < values.size(); ++i) {
    const Edge* input = node.input(i);
    if (!input) continue;
    Shape shape = known == Known::Types ? Shape() : dims_of(input);
    for (int64_t& dim : shape) dim = dim < 0 ? 1 : dim;
    const bool is_whole = input->constant && known != Known::Types;
    values[i] = is_whole ? input->constant->tensor : Tensor(input->type, shape, Buffer());
    inputs[i] = &values[i];
  }
  return instance.infer(inputs);
}

void declare_by_reshape(Instance& instance, const Node& node, Known known, InferCall& call) {
  const std::vector<Tensor> outputs = ask_reshape(instance, node, known);
  for (size_t i = 0; i < outputs.size(); ++i) {
    const Tensor& y = outputs[i];
    if (y.type() == DType::Undefined) continue;
    call.declare(i, y.type(), known == Known::Shapes ? y.shape() : unknown_dims(y.rank()));
  }
}

// Whether the elements that `reshape` reads are at hand.
bool has_known_settings(const Node& node) {
  if (!has_any(&node, kShapedByValues | kShapedByAllValues)) return true;
  for (const Edge* input : node.inputs().subspan(has_any(&node, kShapedByValues) ? 1 : 0)) {
    if (input && !input->known()) return false;
  }
  return true;
}

void infer_operator(const Node& node) {
  const Known known = knowledge_of_inputs(node);
  if (known < Known::Ranks && has_any(&node, kHoldsTables)) return;
  NodeReader reader(node, false);
  Instance instance(reader);
  InferCall call(node, values_of);
  if (known == Known::Shapes && has_known_settings(node)) {
    declare_by_reshape(instance, node, known, call);
  }
  if (!call.has_declared()) instance.op().infer(call);
  if (call.has_declared()) return;
  if (has_any(&node, kKeepsShape)) {
    call.declare(0, call.type(0), call.dims(0));
  } else if (has_any(&node, kElementwise | kBroadcasts)) {
    const DType type = known == Known::Little ? DType::Undefined
                                              : ask_reshape(instance, node, Known::Types)[0].type();
    call.declare(0, type, has_any(&node, kBroadcasts) ? call.broadcast_dims() : call.dims(0));
  } else if (known == Known::Ranks) {
    declare_by_reshape(instance, node, known, call);
  }
}

}  // namespace

bool Inference::infer(Node& node) {
  bool is_sound = true;
  try {
    if (node.is("If")) infer_branches(node);
    if (node.subgraphs().empty()) infer_operator(node);
  } catch (const Error&) {
    // Nothing is known of the outputs, so no rule touches the node, and a run reports the error.
    is_sound = false;
  }
  for (Edge* output : node.outputs) {
    if (output) name_dims(*output);
  }
  return is_sound;
}

void Inference::infer_branches(Node& node) {
  const std::vector<Graph*> branches = node.subgraphs();
  for (size_t i = 0; i < node.outputs.size(); ++i) {
    const Edge* a = branches[0]->outputs[i].edge;
    const Edge* b = branches[1]->outputs[i].edge;
    Dims dims;
    if (rank_of(a) >= 0 && rank_of(a) == rank_of(b)) {
      dims = dims_of(a);
      for (int axis = 0; axis < rank_of(a); ++axis) {
        if (dim_of(a, axis) != dim_of(b, axis)) (*dims)[axis] = kUnknownDim;
      }
    }
    InferCall(node, values_of).declare(i, a->type == b->type ? a->type : DType::Undefined, dims);
  }
}

void Inference::name_dims(Edge& edge) {
  if (rank_of(&edge) > static_cast<int>(kMaxRank)) edge.dims.reset();
  if (!edge.dims) return;
  for (int64_t& dim : *edge.dims) {
    if (!is_symbol(dim) && (dim < 0 || dim > kMaxElements)) dim = next_symbol_--;
  }
}

}  // namespace onnxlet
