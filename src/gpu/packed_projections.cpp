#include "gpu/packed_projections.h"

#include <algorithm>

#include "core/function_ref.h"
#include "ops/linear/fused_tail.h"
#include "ops/quantized/matmul_nbits_description.h"

namespace onnxlet::gpu {
namespace {

using enum NBitWeights::Input;

constexpr size_t kParts = 3;
// Each lies column by column, so those of the parts need only follow each other.
constexpr NBitWeights::Input kStacked[] = {Codes, Scales, ZeroPoints, Bias};

class Stack final : public Recipe {
 public:
  Stack(const Shape& shape, size_t rows) : shape_(shape), rows_(rows) {}

  Tensor compute(Workspace& /*workspace*/) override {
    Tensor parts[kParts];
    for (size_t i = 0; i < kParts; ++i) parts[i] = inputs[i]->tensor;
    return side_by_side(parts, shape_, rows_);
  }

 private:
  Shape shape_;
  size_t rows_;
};

// `part` gives each of the constants.
Edge* add_stack(Graph& graph, const Shape& shape, size_t rows, FunctionRef<Edge*(size_t)> part) {
  auto stacked = make_constant(Tensor(part(0)->constant->tensor.type(), shape, Buffer()));
  stacked->recipe = std::make_unique<Stack>(shape, rows);
  for (size_t i = 0; i < kParts; ++i) stacked->recipe->inputs.push_back(part(i)->constant);
  return graph.add_constant(std::move(stacked));
}

// A large weight that something else reads would be held twice.
bool is_movable(const Edge& edge) {
  const bool is_own = edge.sole_reader() && edge.constant.use_count() == 1;
  const Tensor& tensor = edge.constant->tensor;
  return tensor.size() > 0 && (is_own || tensor.bytes() <= kSmallConstantBytes);
}

int64_t heads_of(const Node& attention, size_t part) {
  return attention.integer(part == 0 ? "num_heads" : "kv_num_heads", 1);
}

void take_packed(Node& attention, Node& product) {
  product.output()->dims.reset();
  for (size_t i = 0; i < kParts; ++i) attention.set_input(i, i == 0 ? product.output() : nullptr);
}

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

bool can_stack(const Edge* edge, const Edge* first, const NBitWeights& form,
               NBitWeights::Input input) {
  if (!edge || !first) return edge == first;
  if (!edge->constant) return false;
  const Tensor& tensor = edge->constant->tensor;
  const bool fits = input == Bias ? tensor.shape() == Shape{static_cast<int64_t>(form.columns)}
                                  : form.fits(input, tensor.type(), tensor.shape());
  return fits && tensor.type() == first->constant->tensor.type() && is_movable(*edge);
}

bool pack_coded(Graph& graph, Node& attention, const Limits& limits) {
  Projection parts[kParts];
  for (size_t i = 0; i < kParts; ++i) {
    parts[i] = projection_of(attention.input(i));
    if (!parts[i].product) return false;
  }
  Node& product = *parts[0].product;
  NBitWeights whole = form_of(product);
  const auto head_depth = static_cast<int64_t>(whole.columns) / heads_of(attention, 0);
  whole.columns = 0;
  uint64_t bytes = 0;
  for (size_t i = 0; i < kParts; ++i) {
    const NBitWeights form = form_of(*parts[i].product);
    if (parts[i].input(A) != product.input(A) || form.depth != whole.depth ||
        form.bits != whole.bits || form.block_size != whole.block_size ||
        std::cmp_not_equal(form.columns, heads_of(attention, i) * head_depth)) {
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
    const auto part = [&](size_t i) { return parts[i].input(input); };
    product.set_input(input, add_stack(graph, shape, 1, part));
  }
  product.set_integer("N", columns);
  take_packed(attention, product);
  return true;
}

constexpr size_t kMatrix = 1;
constexpr size_t kPlainBias = 2;

bool is_own_floats(const Edge* edge, const Shape& shape) {
  return edge && edge->constant && edge->constant->tensor.type() == DType::Float32 &&
         edge->constant->tensor.shape() == shape && is_movable(*edge);
}

// A product with a constant matrix, which at most adds a bias.
Node* plain_projection_of(const Edge* edge) {
  Node* node = made_only_by(edge, "MatMul");
  if (!node) node = made_only_by(edge, "onnxlet.MatMul");
  const bool is_plain = node && !node->activation && !node->input(FusedTail::kResidual) &&
                        node->real("alpha", 1) == 1 && node->integer("transB", 0) == 0;
  const Constant* matrix = is_plain ? node->input(kMatrix)->constant.get() : nullptr;
  return matrix && matrix->tensor.rank() == 2 ? node : nullptr;
}

bool pack_plain(Graph& graph, Node& attention, const Limits& limits) {
  Node* parts[kParts];
  for (size_t i = 0; i < kParts; ++i) {
    parts[i] = plain_projection_of(attention.input(i));
    if (!parts[i]) return false;
  }
  Node& product = *parts[0];
  const Shape first = product.input(kMatrix)->constant->tensor.shape();
  const int64_t depth = first[0];
  const bool has_bias = product.input(kPlainBias) != nullptr;
  int64_t columns = 0;
  for (size_t i = 0; i < kParts; ++i) {
    const int64_t own = first[1] / heads_of(attention, 0) * heads_of(attention, i);
    const Edge* bias = parts[i]->input(kPlainBias);
    if (parts[i]->input(0) != product.input(0) ||
        !is_own_floats(parts[i]->input(kMatrix), {depth, own}) ||
        (has_bias ? !is_own_floats(bias, {own}) : bias != nullptr)) {
      return false;
    }
    columns += own;
  }
  const auto bytes = static_cast<uint64_t>(depth * columns) * sizeof(float);
  if (bytes > std::min<uint64_t>(limits.buffer_bytes, INT32_MAX)) return false;

  const auto stack = [&](size_t input, const Shape& shape, size_t rows) {
    const auto part = [&](size_t i) { return parts[i]->input(input); };
    product.set_input(input, add_stack(graph, shape, rows, part));
  };
  stack(kMatrix, {depth, columns}, static_cast<size_t>(depth));
  if (has_bias) stack(kPlainBias, {columns}, 1);
  take_packed(attention, product);
  return true;
}

}  // namespace

void pack_projections(Graph& graph, const Limits& limits) {
  bool has_changed = false;
  for (const auto& node : graph.nodes) {
    if (node->is("com.microsoft.GroupQueryAttention") &&
        (pack_coded(graph, *node, limits) || pack_plain(graph, *node, limits))) {
      has_changed = true;
    }
  }
  if (has_changed) graph.tidy();
}

}  // namespace onnxlet::gpu
