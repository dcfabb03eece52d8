#include "passes/fold.h"

#include <algorithm>

#include "ops/instance.h"
#include "ops/table.h"

namespace onnxlet {
namespace {

// Loading a recipe, and dropping one, recurse.
constexpr size_t kMaxRecipeDepth = 64;

// Their time is in proportion to their inputs and outputs.
constexpr std::string_view kLinearOperators =
    " Abs Add And BatchNormalization BitShift BitwiseAnd BitwiseOr BitwiseXor Cast CastLike Clip"
    " Concat ConstantOfShape Cos CumSum DequantizeLinear Div DynamicQuantizeLinear Equal Erf Exp"
    " Expand Flatten Floor Gather GatherND Greater GreaterOrEqual LayerNormalization Less"
    " LessOrEqual Log Max Min Mod Mul Neg Not Or Pad Pow QuantizeLinear Range Reciprocal ReduceL2"
    " ReduceMean ReduceSum Relu Reshape ScatterND Shape Sigmoid Sin Size Slice Softmax Softplus"
    " Split Sqrt Squeeze Sub Tanh Tile Transpose Trilu Unsqueeze Where Xor ";

// The sizes of their inputs and outputs do not bound their time, or their scratch memory. Nor do
// those of the classical models, whose weights are attributes.
constexpr std::string_view kUnboundedOperators =
    " ConvInteger DeformConv Det GRU GridSample LSTM QLinearConv RNN RegexFullMatch RoiAlign"
    " TfIdfVectorizer com.microsoft.DynamicQuantizeLSTM com.microsoft.GroupQueryAttention"
    " com.microsoft.QLinearConv onnxlet.QuantizedConv ";

bool is_among(const Node& node, std::string_view operators) {
  return operators.find(format(" {} ", node.op)) != std::string_view::npos;
}

// Values, and the pointers to them that an operator takes.
struct Operands {
  explicit Operands(size_t count) : values(count) {
    for (Value& value : values) pointers.push_back(&value);
  }
  explicit Operands(std::span<const std::shared_ptr<Constant>> constants)
      : Operands(constants.size()) {
    for (size_t i = 0; i < constants.size(); ++i) {
      if (constants[i]) {
        values[i] = constants[i]->tensor;
      } else {
        pointers[i] = nullptr;
      }
    }
  }

  std::vector<Value> values;
  std::vector<Value*> pointers;
};

// One output of a node.
class NodeRecipe final : public Recipe {
 public:
  NodeRecipe(const Node& node, size_t output)
      : instance_(instantiate(node)),
        label_(node.label()),
        outputs_(node.outputs.size()),
        output_(output) {
    for (const Edge* edge : node.inputs()) {
      inputs.push_back(edge ? edge->constant : nullptr);
      if (edge && edge->constant->recipe)
        depth = std::max(depth, edge->constant->recipe->depth + 1);
    }
  }

  std::vector<Tensor> infer() { return instance_.infer(Operands(inputs).pointers); }

  Tensor compute(Workspace& workspace) override {
    const Operands operands(inputs);
    // An input that only this recipe needs may then be overwritten.
    inputs.clear();
    Operands results(outputs_);
    try {
      instance_.execute(operands.pointers, UINT32_MAX, results.pointers, workspace);
    } catch (const Error& error) {
      fail(error.code, "{}: {}", label_, error.message);
    }
    return results.values[output_].tensor();
  }

 private:
  static Instance instantiate(const Node& node) {
    NodeReader reader(node, false);
    return Instance(reader);
  }

  Instance instance_;
  std::string label_;
  size_t outputs_;
  size_t output_;
};

bool is_candidate(const Node& node, const Folding& folding) {
  for (const Edge* edge : node.inputs()) {
    if (edge && !edge->constant) return false;
  }
  if (node.op.starts_with("ai.onnx.ml.")) return false;
  // Between three operands, a partial product may be larger than any of them and the result.
  if (node.is("Einsum") ? node.inputs().size() > 2 : is_among(node, kUnboundedOperators)) {
    return false;
  }
  const OpRow* row = find_row(node);
  return row && row->implementation.create && (row->traits & kRandom) == 0 &&
         node.subgraphs().empty() && (folding.dequantizes || !node.is("DequantizeLinear"));
}

// Picking from a large tensor costs only what is picked, unless all of it is unpacked first.
bool only_picks(const Node& node) {
  return node.is("Shape") || (is_among(node, " Gather Slice ") &&
                              !is_in(node.input(0)->constant->tensor.type(), kPacked));
}

double steps_per_result(const Node& node) {
  if (is_among(node, " Max Min ")) return static_cast<double>(node.inputs().size());
  // The remainder of floats takes a round for each bit of their quotient.
  return node.is("Mod") && is_in(node.input(0)->constant->tensor.type(), kFloats) ? 256 : 1;
}

// Takes the node's cost out of the budget, if that has enough.
bool can_afford(const Node& node, std::span<const Tensor> outputs, Folding& folding) {
  double elements[2] = {1, 1};  // in, out
  double growth = 0;
  const auto bytes_of = [](const Tensor& tensor) {
    return static_cast<double>(byte_size(tensor.type(), tensor.size()));
  };
  const auto add = [&](const Tensor& tensor, int side) {
    // An operator may step through the other axes of an empty tensor.
    double places = 1;
    for (const int64_t dim : tensor.shape()) places *= std::max(static_cast<double>(dim), 1.0);
    elements[side] += places;
  };
  for (const Edge* edge : node.inputs()) {
    if (!edge) continue;
    add(edge->constant->tensor, 0);
    // An input that others read stays in memory beside the result.
    if (edge->sole_reader()) growth -= bytes_of(edge->constant->tensor);
  }
  for (const Tensor& output : outputs) {
    add(output, 1);
    growth += bytes_of(output);
  }

  double steps = elements[0] * elements[1];
  if (node.is("MatMul")) {
    steps = elements[1] * static_cast<double>(node.input(0)->constant->tensor.dim(-1) + 1) / 16;
  } else if (is_among(node, kLinearOperators)) {
    steps = (only_picks(node) ? 0 : elements[0]) + elements[1] * steps_per_result(node);
  }
  // Each output has a recipe of its own.
  const auto count = static_cast<double>(outputs.size());
  steps = (steps + 16 * count) * count;
  growth = std::max(growth, 0.0);
  if (steps > static_cast<double>(folding.spare_steps) ||
      growth > static_cast<double>(folding.spare_bytes)) {
    return false;
  }
  folding.spare_steps -= static_cast<uint64_t>(steps);
  folding.spare_bytes -= static_cast<uint64_t>(growth);
  return true;
}

// Empty if the node is to stay.
std::vector<std::shared_ptr<Constant>> results_of(const Node& node, Folding& folding) {
  if (node.is("Identity")) return {node.input(0)->constant};
  auto recipe = std::make_unique<NodeRecipe>(node, 0);
  const std::vector<Tensor> outputs = recipe->infer();
  for (const Tensor& output : outputs) {
    // A string's size is not known beforehand.
    if (output.type() == DType::Undefined || output.type() == DType::String) return {};
  }
  if (recipe->depth > kMaxRecipeDepth || !can_afford(node, outputs, folding)) return {};

  bool has_elements = true;
  for (const Edge* edge : node.inputs()) has_elements = has_elements && (!edge || edge->known());
  if (node.is("Shape") || node.is("Size")) has_elements = true;
  std::vector<std::shared_ptr<Constant>> results;
  for (const Tensor& output : outputs) {
    if (!recipe) recipe = std::make_unique<NodeRecipe>(node, results.size());
    Constant& constant = *results.emplace_back(make_constant(output));
    constant.name = node.name;
    if (has_elements && byte_size(output.type(), output.size()) <= kSmallConstantBytes) {
      constant.tensor = std::exchange(recipe, nullptr)->compute(folding.workspace);
    } else {
      constant.recipe = std::move(recipe);
    }
  }
  return results;
}

}  // namespace

// Widening 4-bit weights to float32 makes them eight times as large.
Folding::Folding(Workspace& workspace, uint64_t file_bytes)
    : workspace(workspace),
      spare_bytes((32 << 20) + 8 * file_bytes),
      spare_steps((64 << 20) + 32 * file_bytes),
      spare_errors(static_cast<int64_t>(5000 + file_bytes / 64)) {}

bool fold_node(Graph& graph, Node& node, Folding& folding) {
  if (folding.spare_errors <= 0 || !is_candidate(node, folding)) return false;
  std::vector<std::shared_ptr<Constant>> results;
  try {
    results = results_of(node, folding);
  } catch (const Error& error) {
    // The node may be in a branch that is never taken.
    if (error.code == Code::OutOfMemory) throw;
    --folding.spare_errors;
  }
  for (size_t i = 0; i < results.size(); ++i) {
    if (node.output(i)) graph.replace(node.output(i), graph.add_constant(results[i]));
  }
  return !results.empty();
}

}  // namespace onnxlet
