// The experimental operators that the standard withdrew after opset 9. Converters of that time
// wrote them for Core ML, Caffe and Keras models, and onnxruntime still runs them.
#include "ops/lowering.h"
#include "ops/movement/strided_op.h"

namespace onnxlet {
namespace {

// The arithmetic is in float32, so that the attributes keep their digits.
Edge* scaled_input(Lowering& x, float factor) {
  return x.apply("Mul", {x.cast(x[0], DType::Float32), x.scalar(factor)});
}

Edges lower_scale(NodeReader& node, Graph& graph) {
  Lowering x(node, graph);
  return {x.cast_back(scaled_input(x, node.real("scale", 1)))};
}

Edges lower_affine(NodeReader& node, Graph& graph) {
  Lowering x(node, graph);
  Edge* scaled = scaled_input(x, node.real("alpha", 1));
  return {x.cast_back(x.apply("Add", {scaled, x.scalar(node.real("beta", 0))}))};
}

// scale * x + bias, with a bias for each channel: a batch normalization that normalizes nothing.
Edges lower_image_scaler(NodeReader& node, Graph& graph) {
  Lowering x(node, graph);
  const std::span<const float> bias = node.reals("bias");
  if (bias.empty()) return lower_scale(node, graph);
  const Shape channels{std::ssize(bias)};
  const auto filled = [&](float value) {
    return x.apply("Expand", {x.scalar(value), x.list(channels)});
  };
  Edge* scale = filled(node.real("scale", 1));
  Edge* shift = graph.add_constant(Tensor::copy_of(DType::Float32, channels, bias.data()));
  Node& scaler = x.add("BatchNormalization", {x[0], scale, shift, filled(0), filled(1)});
  return {scaler.set_real("epsilon", 0).output()};
}

// alpha * f(beta * x).
Edges lower_scaled_function(NodeReader& node, Graph& graph) {
  Lowering x(node, graph);
  const char* function = node.node().is("ScaledTanh") ? "Tanh" : "Softplus";
  Edge* y = x.apply(function, {scaled_input(x, node.real("beta"))});
  return {x.cast_back(x.apply("Mul", {y, x.scalar(node.real("alpha"))}))};
}

Edges lower_dynamic_slice(NodeReader& node, Graph& graph) {
  Lowering x(node, graph);
  return {x.apply("Slice", {x[0], x[1], x[2], x[3]})};
}

Edges lower_mean_variance(NodeReader& node, Graph& graph) {
  Lowering x(node, graph);
  const Shape axes = node.flag("across_channels") ? Shape{0, 1, 2, 3} : Shape{0, 2, 3};
  if (node.flag("normalize_variance", true)) {
    return {x.add("MeanVarianceNormalization", {x[0]}).set_integers("axes", axes).output()};
  }
  return {x.apply("Sub", {x[0], x.apply("ReduceMean", {x[0], x.list(axes)})})};
}

class Crop final : public StridedOp {
 public:
  explicit Crop(NodeReader& node)
      : border_(node.integers("border")), size_(node.integers("scale")) {
    require(border_.size() == 4, "border is {}, but must have 4 entries", border_);
    require(size_.empty() || size_.size() == 2, "scale is {}, but must have 2 entries", size_);
  }

  void reshape(ReshapeCall& call) override {
    call.require_rank(0, 4);
    Shape shape = call.shape(0);
    const Shape strides = shape.strides();
    int64_t first = 0;
    for (size_t i = 0; i < 2; ++i) {
      int64_t& length = shape[2 + i];
      const int64_t before = border_[1 - i];
      const int64_t after = border_[3 - i];
      require(before >= 0 && after >= 0 && before <= length - after,
              "border {} does not fit the image", border_);
      const int64_t kept = size_.empty() ? length - before - after : size_[i];
      require(kept >= 0 && kept <= length - before, "scale {} does not fit the image", size_);
      length = kept;
      first += before * strides[2 + i];
    }
    declare(call, shape, shape, strides, first);
  }

 private:
  Shape border_;  // left, top, right and bottom
  Shape size_;    // a height and a width, which take the place of the last two borders
};

constexpr TypeSet kTypes = kHalves | types(DType::Float32);

constexpr OpRow kRows[] = {
    {"Affine", {1}, {1, 1}, kTypes, lower_affine},
    {"Crop", {1}, {1, 1}, kFloats, make<Crop>},
    {"DynamicSlice", {1}, {3, 4}, kAnyType, lower_dynamic_slice},
    {"ImageScaler", {1}, {1, 1}, kTypes, lower_image_scaler},
    {"MeanVarianceNormalization", {1, 8}, {1, 1}, kFloats, lower_mean_variance},
    {"ParametricSoftplus", {1}, {1, 1}, kTypes, lower_scaled_function},
    {"Scale", {1}, {1, 1}, kTypes, lower_scale},
    {"ScaledTanh", {1}, {1, 1}, kTypes, lower_scaled_function},
};

}  // namespace

OpRows withdrawn_ops() { return kRows; }

}  // namespace onnxlet
