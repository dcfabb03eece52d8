#include "passes/analysis/infer.h"

#include "ops/instance.h"
#include "passes/analysis/infer_dims.h"
#include "passes/match.h"

namespace onnxlet {
namespace {

enum class TypeRule : uint8_t { First, Shared, Second, Bool, Int32, Int64, Special };

struct Rule {
  const char* ops;
  TypeRule type;
  dims::Dims (*dims)(const Node& node, size_t output);
  bool reads_elements = false;  // of inputs after the first, to tell the shape
};

constexpr Rule kRules[] = {
    {"Pow", TypeRule::First, dims::of_broadcast},
    {kBroadcastOps, TypeRule::Shared, dims::of_broadcast},
    {"Unsqueeze", TypeRule::First, dims::of_unsqueeze, true},
    {"Gather", TypeRule::First, dims::of_gather},
    {"Shape Size", TypeRule::Int64, dims::of_shape},
    {"Concat", TypeRule::Shared, dims::of_concat},
    {"Reshape", TypeRule::First, dims::of_reshape, true},
    {"Transpose", TypeRule::First, dims::of_transpose},
    {"MatMul", TypeRule::Shared, dims::of_matmul},
    {"com.microsoft.MatMulNBits com.microsoft.MatMulBnb4 com.microsoft.GroupQueryAttention",
     TypeRule::First, dims::of_projection},
    {"Conv ConvTranspose", TypeRule::Shared, dims::of_window},
    {"Slice", TypeRule::First, dims::of_slice, true},
    {kUnaryOps, TypeRule::First, dims::of_input},
    {"Cast onnxlet.Narrow QuantizeLinear DequantizeLinear DynamicQuantizeLinear", TypeRule::Special,
     dims::of_input},
    {"Identity Dropout Softmax LogSoftmax BatchNormalization LayerNormalization CumSum Trilu LRN "
     "InstanceNormalization GroupNormalization ScatterND ScatterElements RotaryEmbedding",
     TypeRule::First, dims::of_input},
    {"RMSNormalization SimplifiedLayerNormalization", TypeRule::Second, dims::of_input},
    {kReductions, TypeRule::First, dims::of_reduction, true},
    {"Squeeze GlobalAveragePool GlobalMaxPool", TypeRule::First, dims::of_reduction, true},
    {"MaxPool AveragePool LpPool DepthToSpace SpaceToDepth", TypeRule::First, dims::of_window},
    {kComparisons, TypeRule::Bool, dims::of_broadcast},
    {"IsNaN IsInf", TypeRule::Bool, dims::of_input},
    {"Where", TypeRule::Second, dims::of_broadcast},
    {"Gemm", TypeRule::Shared, dims::of_gemm},
    {"Flatten", TypeRule::First, dims::of_flatten},
    {"Split", TypeRule::First, dims::of_split, true},
    {"Expand", TypeRule::First, dims::of_expand, true},
    {"ConstantOfShape", TypeRule::Special, dims::of_expand, true},
    {"Pad", TypeRule::First, dims::of_pad, true},
    {"Resize Upsample Tile", TypeRule::First, dims::of_resize, true},
    {"Range", TypeRule::Shared, dims::of_range, true},
    {"NonZero", TypeRule::Int64, dims::of_nonzero},
    {"GatherND", TypeRule::First, dims::of_gather_nd},
    {"GatherElements", TypeRule::First, dims::of_indices},
    {"LSTM GRU RNN", TypeRule::First, dims::of_recurrence},
    {"MatMulInteger", TypeRule::Int32, dims::of_matmul},
    {"onnxlet.QuantizedMatMul QLinearMatMul", TypeRule::Special, dims::of_matmul},
    {"ConvInteger", TypeRule::Int32, dims::of_window},
    {"QLinearConv", TypeRule::Special, dims::of_window},
};

const Rule* rule_for(const Node& node) {
  for (const Attribute& attribute : node.attributes) {
    if (attribute.name.starts_with('$')) return nullptr;
  }
  for (const Rule& rule : kRules) {
    if (is_one_of(&node, rule.ops)) return &rule;
  }
  return nullptr;
}

DType input_type(const Node& node, size_t index) {
  return node.input(index) ? node.input(index)->type : DType::Undefined;
}

DType special_type(const Node& node) {
  if (const int64_t code = node.integer("to", node.integer("output_dtype", 0)); code != 0) {
    return dtype_from_code(code);
  }
  if (node.is("Cast")) return DType::Undefined;
  if (is_one_of(&node, "QLinearConv QLinearMatMul")) return input_type(node, 7);
  if (node.is("onnxlet.QuantizedMatMul")) return input_type(node, node.input(6) ? 6 : 7);
  if (node.is("DequantizeLinear")) return input_type(node, 1);
  if (node.is("ConstantOfShape")) {
    const Attribute* value = node.find("value");
    return value ? value->tensor->tensor.type() : DType::Float32;
  }
  return node.input(2) ? input_type(node, 2) : DType::Uint8;
}

DType type_by_rule(const Node& node, TypeRule rule) {
  switch (rule) {
    case TypeRule::First: return input_type(node, 0);
    case TypeRule::Second: return input_type(node, 1);
    case TypeRule::Bool: return DType::Bool;
    case TypeRule::Int32: return DType::Int32;
    case TypeRule::Int64: return DType::Int64;
    case TypeRule::Special: return special_type(node);
    case TypeRule::Shared: break;
  }
  return input_type(node, input_type(node, 0) == DType::Undefined ? 1 : 0);
}

void record(Edge* edge, DType type, const dims::Dims& dims) {
  if (!edge) return;
  edge->type = type;
  if (dims) edge->dims.emplace(dims->begin(), dims->end());
}

// How much is known of all of a node's inputs.
enum class Known : uint8_t { Little, Ranks, AllButBatch, Shapes };

Known knowledge_of_inputs(const Node& node) {
  Known known = Known::Shapes;
  for (size_t i = 0; i < node.inputs().size(); ++i) {
    const Edge* input = node.input(i);
    if (!input) continue;
    if (!input->dims || input->type == DType::Undefined) return Known::Little;
    for (int axis = 0; axis < rank_of(input); ++axis) {
      if (dim_of(input, axis) >= 0) continue;
      known = std::min(known, i == 0 && axis == 0 ? Known::AllButBatch : Known::Ranks);
    }
  }
  return known;
}

// Asks the operator itself, with 1 for every unknown size. That tells types and ranks, and the
// sizes where the inputs' are known.
void ask_operator(Node& node, Known known) {
  std::vector<Value> values(node.inputs().size());
  std::vector<Value*> inputs(values.size());
  for (size_t i = 0; i < values.size(); ++i) {
    const Edge* input = node.input(i);
    if (!input) continue;
    Shape shape = dims_of(input);
    for (int64_t& dim : shape) dim = dim < 0 ? 1 : dim;
    values[i] = input->constant ? input->constant->tensor : Tensor(input->type, shape, Buffer());
    inputs[i] = &values[i];
  }
  NodeReader reader(node, false);
  const std::vector<Tensor> outputs = Instance(reader).infer(inputs);
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (outputs[i].type() == DType::Undefined) continue;
    Shape dims = outputs[i].shape();
    if (known == Known::Ranks) dims = Shape::filled(dims.size(), kUnknownDim);
    if (known == Known::AllButBatch) dims[0] = dim_of(node.input(0), 0);
    record(node.output(i), outputs[i].type(), dims);
  }
}

bool has_known_settings(const Node& node) {
  for (size_t i = node.is("ConstantOfShape") ? 0 : 1; i < node.inputs().size(); ++i) {
    if (node.input(i) && !node.input(i)->known()) return false;
  }
  return !node.is("Range");
}

void infer_operator(Node& node) {
  const Known known = knowledge_of_inputs(node);
  const Rule* rule = rule_for(node);
  if (!rule) {
    if (known != Known::Little) ask_operator(node, known == Known::Shapes ? known : Known::Ranks);
    return;
  }
  if (node.is("DynamicQuantizeLinear")) {
    record(node.output(1), DType::Float32, Shape());
    record(node.output(2), DType::Uint8, Shape());
  }
  const bool is_exact =
      known == Known::Shapes || (known == Known::AllButBatch && rule->dims == dims::of_window);
  if (is_exact && (!rule->reads_elements || has_known_settings(node))) ask_operator(node, known);
  for (size_t i = 0; i < (is_one_of(&node, "Split LSTM GRU RNN") ? node.outputs.size() : 1); ++i) {
    if (rank_of(node.output(i)) >= 0) continue;
    record(node.output(i), type_by_rule(node, rule->type), rule->dims(node, i));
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
    dims::Dims dims;
    if (rank_of(a) >= 0 && rank_of(a) == rank_of(b)) {
      dims = dims_of(a);
      for (int axis = 0; axis < rank_of(a); ++axis) {
        if (dim_of(a, axis) != dim_of(b, axis)) (*dims)[axis] = kUnknownDim;
      }
    }
    record(node.output(i), a->type == b->type ? a->type : DType::Undefined, dims);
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
