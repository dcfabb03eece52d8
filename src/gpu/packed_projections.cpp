#include "gpu/packed_projections.h"

#include <algorithm>
#include <cstring>

#include "ops/quantized/matmul_nbits_description.h"

namespace onnxlet::gpu {
namespace {

using enum NBitWeights::Input;

constexpr size_t kParts = 3;
// Each lies column by column, so those of the parts need only follow each other.
constexpr NBitWeights::Input kStacked[] = {Codes, Scales, ZeroPoints, Bias};

class Stack final : public Recipe {
 public:
  explicit Stack(const Shape& shape) : shape_(shape) {}

  Tensor compute(Workspace& /*workspace*/) override {
    Tensor result(inputs[0]->tensor.type(), shape_);
    auto* next = static_cast<std::byte*>(result.raw());
    for (const auto& part : inputs) {
      std::memcpy(next, part->tensor.raw(), part->tensor.bytes());
      next += part->tensor.bytes();
    }
    return result;
  }

 private:
  Shape shape_;
};

struct Projection {
  Edge* input(size_t index) const { return index == Bias ? bias : product->input(index); }

  Node* product = nullptr;
  Edge* bias = nullptr;  // its own, or that of an Add after it
};

// Before opset 7, an Add broadcasts in another way.
Node* made_only_by(const Edge* edge, std::string_view op) {
  Node* node = edge && edge->sole_reader() ? edge->producer : nullptr;
  return node && node->is(op) && (op != "Add" || node->opset >= 7) ? node : nullptr;
}

Projection projection_of(const Edge* edge) {
  constexpr const char* kProduct = "com.microsoft.MatMulNBits";
  const Node* sum = made_only_by(edge, "Add");
  Node* product = made_only_by(sum ? sum->input(0) : edge, kProduct);
  if (!product || product->input(BlockIndices) || (sum && product->input(Bias))) return {};
  return {product, sum ? sum->input(1) : product->input(Bias)};
}

NBitWeights form_of(const Node& product) {
  NodeReader reader(product, false);
  return NBitWeights(reader);
}

// A weight that something else reads would be held twice.
bool can_stack(const Edge* edge, const Edge* first, const NBitWeights& form,
               NBitWeights::Input input) {
  if (!edge || !first) return edge == first;
  if (!edge->constant) return false;
  const Tensor& tensor = edge->constant->tensor;
  const bool fits = input == Bias ? tensor.shape() == Shape{static_cast<int64_t>(form.columns)}
                                  : form.fits(input, tensor.type(), tensor.shape());
  const bool is_own = edge->sole_reader() && edge->constant.use_count() == 1;
  return fits && tensor.size() > 0 && tensor.type() == first->constant->tensor.type() &&
         (is_own || tensor.bytes() <= kSmallConstantBytes);
}

bool pack(Graph& graph, Node& attention, const Limits& limits) {
  Projection parts[kParts];
  for (size_t i = 0; i < kParts; ++i) {
    parts[i] = projection_of(attention.input(i));
    if (!parts[i].product) return false;
  }
  Node& product = *parts[0].product;
  NBitWeights whole = form_of(product);
  const auto head_depth = static_cast<int64_t>(whole.columns) / attention.integer("num_heads", 1);
  whole.columns = 0;
  uint64_t bytes = 0;
  for (size_t i = 0; i < kParts; ++i) {
    const NBitWeights form = form_of(*parts[i].product);
    const int64_t heads = attention.integer(i == 0 ? "num_heads" : "kv_num_heads", 1);
    if (parts[i].input(A) != product.input(A) || form.depth != whole.depth ||
        form.bits != whole.bits || form.block_size != whole.block_size ||
        std::cmp_not_equal(form.columns, heads * head_depth)) {
      return false;
    }
    for (const auto input : kStacked) {
      if (!can_stack(parts[i].input(input), parts[0].input(input), form, input)) return false;
    }
    whole.columns += form.columns;
    bytes += parts[i].input(Codes)->constant->tensor.bytes();
  }
  // No other input is larger than the codes.
  if (bytes > std::min<uint64_t>(limits.buffer_bytes, INT32_MAX)) return false;

  const auto columns = static_cast<int64_t>(whole.columns);
  for (const auto input : kStacked) {
    if (!parts[0].input(input)) continue;
    const DType type = parts[0].input(input)->constant->tensor.type();
    const Shape shape = input == Bias ? Shape{columns} : whole.shape_of(input, type);
    auto stacked = make_constant(Tensor(type, shape, Buffer()));
    stacked->recipe = std::make_unique<Stack>(shape);
    for (const Projection& part : parts) {
      stacked->recipe->inputs.push_back(part.input(input)->constant);
    }
    product.set_input(input, graph.add_constant(std::move(stacked)));
  }
  product.set_integer("N", columns);
  product.output()->dims.reset();
  for (size_t i = 0; i < kParts; ++i) attention.set_input(i, i == 0 ? product.output() : nullptr);
  return true;
}

}  // namespace

void pack_projections(Graph& graph, const Limits& limits) {
  bool has_changed = false;
  for (const auto& node : graph.nodes) {
    if (node->is("com.microsoft.GroupQueryAttention") && pack(graph, *node, limits)) {
      has_changed = true;
    }
  }
  if (has_changed) graph.tidy();
}

}  // namespace onnxlet::gpu
