#include "gpu/ops/deferred_product.h"

#include <algorithm>
#include <tuple>

namespace onnxlet::gpu {
namespace {

// A, the norm's scale, codes, scales, a residual or a gate, the result and its flag of overflows.
constexpr size_t kSureBindings = 7;

struct DeferredProduct final : Deferred {
  DeferredProduct(CodedWeights weights, Epilogue epilogue)
      : weights(std::move(weights)), epilogue(std::move(epilogue)) {}

  void encode(Pool& pool, size_t node) const override {
    EncodeCall call({}, {}, {}, pool, node);
    multiply(call, epilogue, neighbours);
  }

  void multiply(EncodeCall& call, const Epilogue& end, const Neighbours& with) const {
    if (weights.bits > 0) {
      multiply_coded(call, rows(), a, weights, end, nullptr, with);
    } else {
      gpu::multiply(call, {rows(), weights.depth, weights.columns}, {a}, {weights.codes}, end, {},
                    with);
    }
  }

  bool can_also_make(const DeferredProduct& gate, const Limits& limits) const {
    const auto inputs = [](const DeferredProduct& product) {
      const Neighbours& with = product.neighbours;
      return std::tuple(product.a.buffer->id, with.norm ? with.norm->buffer->id : 0, with.epsilon);
    };
    const auto is_bare = [](const Epilogue& end) {
      return !end.bias && !end.residual && end.alpha == 1;
    };
    return limits.bindings > kSureBindings && is_bare(epilogue) && is_bare(gate.epilogue) &&
           inputs(*this) == inputs(gate) && can_make_gate(rows(), weights, gate.weights);
  }

  size_t rows() const { return epilogue.y.size() / weights.columns; }

  DeviceTensor a;
  CodedWeights weights;
  Epilogue epilogue;
  Neighbours neighbours;
};

const DeferredProduct* product_in(const EncodeCall& call, size_t index) {
  return dynamic_cast<const DeferredProduct*>(deferred_in(call.value(index)));
}

// Input `index` times function(the other), or without a function their sum. With `is_gate_active`,
// the function is the activation in which the other ends.
bool finish_product(EncodeCall& call, size_t index, const UnaryFunction* function,
                    bool is_gate_active = false) {
  const DeferredProduct* product = product_in(call, index);
  if (!product || product->epilogue.activation || product->epilogue.residual ||
      call.shape(0) != call.shape(1)) {
    return false;
  }
  Epilogue epilogue = product->epilogue;
  Neighbours neighbours = product->neighbours;
  epilogue.y = call.output();
  const DeferredProduct* other = product_in(call, 1 - index);
  if (function && other && static_cast<bool>(other->epilogue.activation) == is_gate_active &&
      product->can_also_make(*other, call.limits())) {
    neighbours.gate_weights = &other->weights;
  } else if (is_gate_active) {
    return false;
  } else {
    (function ? neighbours.gate : epilogue.residual) = call.input(1 - index);
  }
  if (function) neighbours.function = *function;
  product->multiply(call, epilogue, neighbours);
  return true;
}

}  // namespace

bool may_defer_norm(const Node& node) {
  const auto multiplies = [](const Reader& reader) {
    const Node& product = *reader.node;
    return reader.input == 0 && (product.is("com.microsoft.MatMulNBits") || product.is("MatMul") ||
                                 product.is("onnxlet.MatMul"));
  };
  return node.outputs.size() == 1 && node.output() && node.output()->ports.empty() &&
         std::ranges::all_of(node.output()->readers, multiplies);
}

bool may_defer_product(const Node& node) {
  const Node* reader = node.output() ? node.output()->sole_reader() : nullptr;
  return reader && (reader->is("Add") || reader->is("Mul") || reader->is("SwiGLU") ||
                    reader->is("onnxlet.Chain"));
}

void multiply_or_defer(EncodeCall& call, const CodedWeights& weights, const Epilogue& epilogue,
                       bool may_defer) {
  const auto product = std::make_shared<DeferredProduct>(weights, epilogue);
  // A half would miss its rounding between the nodes.
  const size_t bindings =
      kSureBindings + weights.zero_points.has_value() + epilogue.bias.has_value();
  const bool can_share = call.type(0) == DType::Float32 && !weights.block_indices &&
                         call.limits().bindings >= bindings;
  const auto* norm = dynamic_cast<const DeferredNorm*>(deferred_in(call.value(0)));
  if (norm && can_share && can_normalize(product->rows(), weights)) {
    product->a = norm->x;
    product->neighbours.norm = norm->scale;
    product->neighbours.epsilon = norm->epsilon;
  } else {
    product->a = call.input(0);
  }
  if (may_defer && can_share) {
    defer(call, product);
  } else {
    product->multiply(call, epilogue, product->neighbours);
  }
}

bool add_in_product(EncodeCall& call) {
  return finish_product(call, 1, nullptr) || finish_product(call, 0, nullptr);
}

bool gate_in_product(EncodeCall& call, size_t gate, const UnaryFunction& function) {
  // The activations end there.
  return function.kind <= UnaryFunction::Kind::Mish && finish_product(call, 1 - gate, &function);
}

bool multiply_in_product(EncodeCall& call) {
  for (const size_t gate : {0, 1}) {
    const DeferredProduct* product = product_in(call, gate);
    if (!product || !product->epilogue.activation) continue;
    const Activation& activation = product->epilogue.activation;
    const UnaryFunction function = as_unary(activation);
    const bool is_scaled =
        activation.takes_affine() && (activation.scale != 1 || activation.shift != 0);
    return !is_scaled && finish_product(call, 1 - gate, &function, true);
  }
  return false;
}

}  // namespace onnxlet::gpu
