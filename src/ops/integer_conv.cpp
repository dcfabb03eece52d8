// ConvInteger, QLinearConv, and onnxlet.QuantizedConv, which integer_product.h describes. They all
// take `$channels_last`.
#include <algorithm>

#include "kernels/integer_winograd.h"
#include "kernels/strided_copy.h"
#include "ops/integer_product.h"
#include "ops/window.h"

namespace onnxlet {
namespace {

using Groups = std::vector<IntegerWeights>;

bool has_only_ones(const Shape& values) {
  return std::ranges::all_of(values, [](int64_t value) { return value == 1; });
}

// From [batch, rows, columns] to [batch, columns, rows].
void transpose_images(const Tensor& source, size_t rows, Tensor& target, Workspace& workspace) {
  if (source.size() == 0) return;
  const int64_t batch = source.shape()[0];
  const Shape shape{batch, static_cast<int64_t>(rows),
                    static_cast<int64_t>(source.size() / rows) / batch};
  StridedCopy::transpose(size_of(source.type()), shape, Shape{0, 2, 1})(source.raw(), target.raw(),
                                                                        workspace);
}

class IntegerConv final : public IntegerProduct {
 public:
  IntegerConv(NodeReader& node, const Signature* signature)
      : IntegerProduct(node, *signature),
        attributes_(node, WindowAttributes::kConvolution),
        groups_(node.integer("group", 1)),
        channels_last_(
            node.flag(node.node().op.starts_with("com.") ? "channels_last" : "$channels_last")) {
    require(groups_ > 0, "group is {}, but must be positive", groups_);
    const Tensor* w = node.constant(inputs_[kW]);
    std::string key =
        format("integer conv {} {} {} ", groups_, attributes_.strides(), attributes_.dilations());
    if (!w || w->rank() < 3 || w->shape()[0] % groups_ != 0 || !can_pack(node, w->dim(0), key))
      return;
    packed_ = node.pack<Groups>(inputs_[kW], key, [&](const Tensor& weights) {
      Groups groups = pack(weights, node.constant(inputs_[kWZero]), nullptr);
      if (groups_ == 1 && !groups[0].is_for_winograd) groups[0].try_quads();
      return groups;
    });
  }

  void reshape(ReshapeCall& call) override {
    const DType type = check_types(call);
    const Shape& x = call.shape(inputs_[kX]);
    const Shape& w = call.shape(inputs_[kW]);
    const int64_t channels = channel_count(x, channels_last_);
    call.require_rank(inputs_[kW], x.size());
    require(channels == checked_mul(w[1], groups_) && w[0] % groups_ == 0,
            "weights of shape {} in {} groups do not fit an input with {} channels", w, groups_,
            channels);
    for (uint8_t role = kXZero; role < kRoleCount; ++role) {
      if (!call.has(inputs_[role])) continue;
      const Shape& shape = call.shape(inputs_[role]);
      const bool varies = goes_by_column(Role{role}) && shape == Shape{w[0]};
      require(varies || (shape.count() == 1 && role != kOffset),
              "{} may not have shape {} with {} output channels", name_of(Role{role}), shape, w[0]);
      places_[role].column_step = varies ? 1 : 0;
    }
    window_ = attributes_.on(spatial_dims(x, channels_last_), w.slice(2));
    call.declare(0, type, windowed_shape(window_, x[0], w[0], channels_last_));
  }

  void run(RunCall& call) override {
    Workspace& workspace = call.workspace();
    const Tensor& w = call.input(inputs_[kW]);
    const Tensor* zeros = call.has(inputs_[kWZero]) ? &call.input(inputs_[kWZero]) : nullptr;
    const Groups own = packed_ ? Groups() : pack(w, zeros, &workspace.pool());
    Tensor x = call.input(inputs_[kX]);
    Tensor y = call.output();
    const size_t channels = x.dim(channels_last_ ? -1 : 1);
    if (!channels_last_) {
      x = call.temporary(x.type(), x.shape());
      y = call.temporary(y.type(), y.shape());
      transpose_images(call.input(inputs_[kX]), channels, x, workspace);
    }
    const IntegerInput input{x.type(), x.raw(), x.dim(0), channels,
                             static_cast<int32_t>(value(call, places_, kXZero, 0))};
    Buffer scratch;
    kernel_ = integer_conv(input, window_, packed_ ? *packed_ : own,
                           epilogue(call, places_, w.dim(0), y.raw(), scratch), workspace);
    if (!channels_last_) transpose_images(y, window_.output_size(), call.output(), workspace);
    finish(call);
  }

 private:
  Groups pack(const Tensor& w, const Tensor* zeros, BufferPool* pool) const {
    const Shape kernel = w.shape().slice(2);
    const size_t taps = kernel.count();
    const bool is_depthwise = groups_ > 1 && w.shape()[0] == groups_ && w.dim(1) == 1;
    const size_t count = is_depthwise ? 1 : static_cast<size_t>(groups_);
    const bool has_dense_lines =
        groups_ == 1 && (attributes_.dilations().empty() || attributes_.dilations().back() == 1);
    WeightSource source{w.type(), w.raw(), w.dim(0) / count, w.dim(1) * taps, w.dim(1), taps};
    source.zeros = zeros ? zeros->raw() : nullptr;
    source.zero_stride = zeros && zeros->size() > 1 ? 1 : 0;
    source.taps = taps;
    source.taps_per_run = is_depthwise ? taps : has_dense_lines ? w.dim(-1) : 1;
    Groups groups;
    for (size_t i = 0; i < count; ++i) {
      groups.emplace_back(source, pool);
      source.data += source.columns * source.column_stride;
      source.zeros += source.columns * source.zero_stride;
    }
    if (is_depthwise) groups[0].form = IntegerWeights::Form::Depthwise;
    groups[0].is_for_winograd = groups_ == 1 && kernel == Shape{3, 3} &&
                                has_only_ones(attributes_.strides()) &&
                                has_only_ones(attributes_.dilations()) && suits_winograd(groups[0]);
    return groups;
  }

  WindowAttributes attributes_;
  int64_t groups_;
  bool channels_last_;
  std::shared_ptr<const Groups> packed_;
  Window window_;
  Places places_;
};

constexpr auto kMakeWithAllRoles = make<IntegerConv, &IntegerProduct::kAllRoles>;
constexpr auto kMakeQLinear = make<IntegerConv, &IntegerProduct::kQLinear>;

constexpr OpRow kRows[] = {
    {"ConvInteger", {10}, {2, 4}, kBytes, kMakeWithAllRoles},
    {"QLinearConv", {10}, {8, 9}, kBytes, kMakeQLinear},
    {"com.microsoft.QLinearConv", {1}, {8, 9}, kBytes, kMakeQLinear},
    {"onnxlet.QuantizedConv", {1}, {2, 10}, kBytes, kMakeWithAllRoles},
};

}  // namespace

OpRows integer_conv_ops() { return kRows; }

}  // namespace onnxlet
