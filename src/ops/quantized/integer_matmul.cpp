// MatMulInteger, QLinearMatMul, and onnxlet.QuantizedMatMul, which integer_product.h describes.
#include <optional>

#include "ops/quantized/integer_matmul_description.h"
#include "ops/quantized/integer_operands.h"

namespace onnxlet {
namespace {

class IntegerMatMul final : public IntegerMatMulDescription {
 public:
  IntegerMatMul(NodeReader& node, const Signature* signature)
      : IntegerMatMulDescription(node, signature) {
    const Tensor* b = node.constant(inputs_[kW]);
    std::string key = "integer B ";
    if (!b || b->rank() != 2 || !operands_.can_pack(node, b->dim(1), key)) return;
    packed_ = node.pack<IntegerWeights>(inputs_[kW], key, [&](const Tensor& weights) {
      depth_ = weights.dim(0);
      columns_ = weights.dim(1);
      const Tensor* zeros = node.constant(inputs_[kWZero]);
      IntegerWeights packed(source(weights.type(), weights.raw(), zeros ? zeros->raw() : nullptr,
                                   zeros && zeros->size() > 1 ? 1 : 0));
      packed.try_quads();
      return packed;
    });
  }

  void run(RunCall& call) override {
    Workspace& workspace = call.workspace();
    Tensor& y = call.output();
    const size_t rows = this->rows();
    std::optional<IntegerWeights> own;
    Places last;
    Buffer scratch;
    for (size_t index = 0, count = product_.count(0, looped_axes_); index < count; ++index) {
      const Places places = places_of(index);
      if (!packed_ && (!own || places[kW].start != last[kW].start ||
                       places[kWZero].start != last[kWZero].start)) {
        own.emplace(source(call.type(inputs_[kW]), operands_.elements(call, places, kW),
                           operands_.elements(call, places, kWZero), places[kWZero].column_step),
                    &workspace.pool());
      }
      last = places;
      const IntegerInput a{call.type(inputs_[kX]), operands_.elements(call, places, kX), rows,
                           depth_, static_cast<int32_t>(operands_.value(call, places, kXZero, 0))};
      std::byte* target = y.raw() + index * rows * columns_ * size_of(y.type());
      kernel_ =
          integer_gemm(a, packed_ ? *packed_ : *own,
                       operands_.epilogue(call, places, columns_, target, scratch), workspace);
    }
    operands_.finish(call);
  }

  const char* kernel() const override { return kernel_; }

 private:
  WeightSource source(DType type, const std::byte* b, const std::byte* zeros,
                      size_t zero_step) const {
    return {type, b, columns_, 1, depth_, columns_, zeros, zero_step};
  }

  Places places_of(size_t index) const {
    Places places;
    for (size_t role = 0; role < kRoleCount; ++role) {
      Place& place = places[role];
      place.column_step = static_cast<size_t>(strides_[role].back());
      for (size_t axis = looped_axes_, rest = index; axis-- > 0;) {
        const auto size = static_cast<size_t>(product_[axis]);
        place.start += rest % size * static_cast<size_t>(strides_[role][axis]);
        rest /= size;
      }
    }
    places[kX].start *= depth_;
    places[kW].start *= depth_ * columns_;
    return places;
  }

  IntegerOperands operands_{inputs_, activation_};
  const char* kernel_ = "";
  std::shared_ptr<const IntegerWeights> packed_;
};

constexpr auto kMakeWithAllRoles = make<IntegerMatMul, &IntegerProduct::kAllRoles>;
constexpr auto kMakeQLinear = make<IntegerMatMul, &IntegerProduct::kQLinear>;

// From opset 21 on, any of the three tensors may hold 8-bit floats. Their zero points tell.
std::vector<Edge*> lower_qlinear(NodeReader& node, Graph& graph) {
  const auto add = [&](std::string_view op, std::initializer_list<Edge*> inputs) -> Node& {
    return graph.add_node(node.node(), op, inputs);
  };
  const auto x = [&](size_t index) { return node.input(index); };
  if ((types(x(2)->type, x(5)->type, x(7)->type) & kFloat8s) == 0) {
    Node& of_bytes = add("QLinearMatMul", {x(0), x(1), x(2), x(3), x(4), x(5), x(6), x(7)});
    of_bytes.opset = 10;
    return {of_bytes.output()};
  }
  // Where the scales are halves, the product may still be too large for one.
  constexpr auto kFloat = static_cast<int64_t>(DType::Float32);
  const auto real = [&](size_t index, int64_t axis) {
    return add("DequantizeLinear", {x(index), x(index + 1), x(index + 2)})
        .set_integer("axis", axis)
        .set_integer("output_dtype", kFloat)
        .output();
  };
  Edge* product = add("MatMul", {real(0, -2), real(3, -1)}).output();
  return {add("QuantizeLinear", {product, x(6), x(7)}).set_integer("precision", kFloat).output()};
}

constexpr OpRow kRows[] = {
    {"MatMulInteger", {10}, {2, 4}, kBytes, kMakeWithAllRoles},
    {"QLinearMatMul", {10, 20}, {8, 8}, kBytes, kMakeQLinear, kHalfAsFloat},
    {"QLinearMatMul", {21}, {8, 8}, kBytes | (kFloat8s & ~types(DType::Float8e8m0)), lower_qlinear},
    {"onnxlet.QuantizedMatMul", {1}, {2, 10}, kBytes, kMakeWithAllRoles, kHalfAsFloat},
};

}  // namespace

OpRows integer_matmul_ops() { return kRows; }

}  // namespace onnxlet
