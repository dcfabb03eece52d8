#include "passes/fold.h"

#include <algorithm>

#include "ops/instance.h"
#include "ops/table.h"
#include "passes/analysis/shape_values.h"

namespace onnxlet {
namespace {

// Loading a recipe, and dropping one, recurse.
constexpr size_t kMaxRecipeDepth = 64;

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

  const Op& op() const { return instance_.op(); }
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
  const OpRow* row = find_row(node);
  return row && row->implementation.create &&
         (row->traits & (kRandom | kUnboundedTime | kHoldsTables)) == 0 &&
         node.subgraphs().empty() && (folding.dequantizes || !node.is("DequantizeLinear"));
}

// From the number of elements that go in and come out.
double steps_of(const Node& node, const Op& op, double in, double out) {
  if (const auto steps = op.steps_per_result(InferCall(node, values_of))) return *steps * out;
  // Picking from a large tensor costs only what is picked, unless all of it is unpacked first.
  if (has_any(&node, kReadsShape) ||
      (has_any(&node, kPicks) && !is_in(node.input(0)->type, kPacked))) {
    return out;
  }
  const bool is_linear =
      has_any(&node, kElementwise | kBroadcasts | kReduces | kMovesData | kLinearTime);
  return is_linear ? in + out : in * out;
}

// Takes the node's cost out of the budget, if that has enough.
bool can_afford(const Node& node, const Op& op, std::span<const Tensor> outputs, Folding& folding) {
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

  double steps = steps_of(node, op, elements[0], elements[1]);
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
  if (recipe->depth > kMaxRecipeDepth || !can_afford(node, recipe->op(), outputs, folding))
    return {};

  bool has_elements = true;
  for (const Edge* edge : node.inputs()) has_elements = has_elements && (!edge || edge->known());
  if (has_any(&node, kReadsShape)) has_elements = true;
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
