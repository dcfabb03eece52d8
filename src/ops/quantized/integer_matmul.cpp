// MatMulInteger, QLinearMatMul, and onnxlet.QuantizedMatMul, which integer_product.h describes.
#include <optional>

#include "ops/linear/product_shapes.h"
#include "ops/quantized/integer_product.h"

namespace onnxlet {
namespace {

class IntegerMatMul final : public IntegerProduct {
 public:
  IntegerMatMul(NodeReader& node, const Signature* signature) : IntegerProduct(node, *signature) {
    const Tensor* b = node.constant(inputs_[kW]);
    std::string key = "integer B ";
    if (!b || b->rank() != 2 || !can_pack(node, b->dim(1), key)) return;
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

  void reshape(ReshapeCall& call) override {
    const DType type = check_types(call);
    auto [a, b, batch, result] = ProductShapes(call.shape(inputs_[kX]), call.shape(inputs_[kW]));
    depth_ = static_cast<size_t>(a.back());
    columns_ = static_cast<size_t>(b.back());
    product_ = batch;
    product_.push_back(a[a.size() - 2]);
    product_.push_back(b.back());
    a.back() = b[b.size() - 2] = b.back() = 1;

    // Rows are multiplied together as far as only A changes from one to the next.
    looped_axes_ = 0;
    for (uint8_t role = 0; role < kRoleCount; ++role) {
      const Shape strides = strides_of(call, Role{role}, role == kX ? a : b);
      for (size_t axis = 0; axis + 1 < strides.size(); ++axis) {
        if (product_[axis] > 1 && (strides[axis] == 0) == (role == kX)) {
          looped_axes_ = std::max(looped_axes_, axis + 1);
        }
      }
      strides_[role] = strides;
    }
    call.declare(0, type, result);
  }

  void infer(InferCall& call) const override {
    call.declare(0, inferred_type(call),
                 product_dims(call.dims(inputs_[kX]), call.dims(inputs_[kW])));
  }

  void run(RunCall& call) override {
    Workspace& workspace = call.workspace();
    Tensor& y = call.output();
    const size_t rows = product_.count(looped_axes_, product_.size() - 1);
    std::optional<IntegerWeights> own;
    Places last;
    Buffer scratch;
    for (size_t index = 0, count = product_.count(0, looped_axes_); index < count; ++index) {
      const Places places = places_of(index);
      if (!packed_ && (!own || places[kW].start != last[kW].start ||
                       places[kWZero].start != last[kWZero].start)) {
        own.emplace(source(call.type(inputs_[kW]), elements(call, places, kW),
                           elements(call, places, kWZero), places[kWZero].column_step),
                    &workspace.pool());
      }
      last = places;
      const IntegerInput a{call.type(inputs_[kX]), elements(call, places, kX), rows, depth_,
                           static_cast<int32_t>(value(call, places, kXZero, 0))};
      std::byte* target = y.raw() + index * rows * columns_ * size_of(y.type());
      kernel_ = integer_gemm(a, packed_ ? *packed_ : *own,
                             epilogue(call, places, columns_, target, scratch), workspace);
    }
    finish(call);
  }

 private:
  WeightSource source(DType type, const std::byte* b, const std::byte* zeros,
                      size_t zero_step) const {
    return {type, b, columns_, 1, depth_, columns_, zeros, zero_step};
  }

  // Along the axes of the product. For A they count rows, and for B matrices.
  Shape strides_of(const ReshapeCall& call, Role role, const Shape& operand) const {
    if (role == kX || role == kW) return broadcast_strides(operand, product_);
    Shape shape = call.has(inputs_[role]) ? call.shape(inputs_[role]) : Shape();
    if (shape.count() == 1) shape = {};
    // Zero points go with their operand, and do not change along a sum. So do the standard's
    // scales.
    const bool scales_product = (role == kXScale || role == kWScale) && &inputs_ != &kQLinear;
    Shape most = product_;
    if (role != kOffset && role != kBias && !scales_product) {
      if (shape.size() == 1 && !goes_by_column(role)) shape.push_back(1);
      most[most.size() - (goes_by_column(role) ? 2 : 1)] = 1;
    }
    bool fits = shape.size() <= most.size();
    for (size_t i = 1; fits && i <= shape.size(); ++i) {
      fits = shape[shape.size() - i] == 1 || shape[shape.size() - i] == most[most.size() - i];
    }
    require(fits, "{} has shape {}, which does not broadcast to {}", name_of(role), shape, most);
    return broadcast_strides(shape, most);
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

  std::shared_ptr<const IntegerWeights> packed_;
  size_t depth_ = 0;
  size_t columns_ = 0;
  Shape product_;  // with an axis for rows and one for columns
  size_t looped_axes_ = 0;
  Shape strides_[kRoleCount];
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
