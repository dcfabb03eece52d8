// ConvInteger, QLinearConv, and onnxlet.QuantizedConv, which integer_product.h describes.
#include <algorithm>
#include <cstring>
#include <optional>

#include "kernels/int8/integer_toom_cook.h"
#include "kernels/int8/integer_winograd.h"
#include "kernels/movement/strided_copy.h"
#include "ops/quantized/integer_conv_description.h"
#include "ops/quantized/integer_operands.h"

namespace onnxlet {
namespace {

using Groups = std::vector<IntegerWeights>;
using Shortcut = IntegerWeights::Shortcut;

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

// The kernels write the padding out, and huge pads, strides or dilations leave most of it unread.
// Then it takes less memory to lay the taps of each output side by side, on the axes where they
// are fewer than the padded input. Returns the window on that form.
std::optional<Window> unfolded(const Window& window) {
  Window result = window;
  double padded_size = 1;
  double unfolded_size = 1;
  for (WindowAxis& axis : std::span(result.axes, result.rank)) {
    const int32_t reach = (axis.output - 1) * axis.stride + (axis.kernel - 1) * axis.dilation + 1;
    const int32_t padded = std::max(reach, axis.pad_begin + axis.input);
    const int64_t taps = int64_t{axis.output} * axis.kernel;
    if (taps < padded) axis = {static_cast<int32_t>(taps), axis.output, axis.kernel, axis.kernel};
    padded_size *= padded;
    unfolded_size *= static_cast<double>(std::min<int64_t>(taps, padded));
  }
  const bool repays = padded_size > 4 * (unfolded_size + static_cast<double>(window.input_size()));
  return repays ? std::optional(result) : std::nullopt;
}

// The channels-last input of `to`, from that of `from`.
Tensor unfold(const RunCall& call, const IntegerInput& x, const Window& from, const Window& to) {
  Shape shape{static_cast<int64_t>(x.batch)};
  for (size_t i = 0; i < to.rank; ++i) shape.push_back(to.axes[i].input);
  shape.push_back(static_cast<int64_t>(x.channels));
  Tensor result = call.temporary(x.type, shape);
  std::memset(result.raw(), x.zero, result.size());
  for (size_t start = 0; start < result.size(); start += x.channels) {
    size_t rest = start / x.channels;
    size_t source = 0;
    size_t pitch = x.channels;
    bool is_inside = true;
    for (size_t i = to.rank; i-- > 0;) {
      const WindowAxis& axis = from.axes[i];
      auto place = static_cast<int32_t>(rest % to.axes[i].input);
      rest /= to.axes[i].input;
      if (to.axes[i] != axis) place = axis.position(place / axis.kernel, place % axis.kernel);
      is_inside &= axis.is_inside(place);
      source += place * pitch;
      pitch *= axis.input;
    }
    if (is_inside) std::memcpy(result.raw() + start, x.data + (source + rest * pitch), x.channels);
  }
  return result;
}

class IntegerConv final : public IntegerConvDescription {
 public:
  IntegerConv(NodeReader& node, const Signature* signature)
      : IntegerConvDescription(node, signature) {
    const Tensor* w = node.constant(inputs_[kW]);
    std::string key =
        format("integer conv {} {} {} ", groups_, attributes_.strides(), attributes_.dilations());
    if (!w || w->rank() < 3 || w->shape()[0] % groups_ != 0 ||
        !operands_.can_pack(node, w->dim(0), key))
      return;
    packed_ = node.pack<Groups>(inputs_[kW], key, [&](const Tensor& weights) {
      Groups groups = pack(weights, node.constant(inputs_[kWZero]), nullptr);
      if (groups_ == 1) groups[0].try_quads();
      return groups;
    });
  }

  void reshape(ReshapeCall& call) override {
    IntegerConvDescription::reshape(call);
    if (channels_ == 0) {
      for (WindowAxis& axis : window_.axes) axis = {axis.output, axis.output};
    }
    unfolded_ = unfolded(window_);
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
    IntegerInput input{x.type(), x.raw(), x.dim(0), channels,
                       static_cast<int32_t>(operands_.value(call, places_, kXZero, 0))};
    if (unfolded_) {
      x = unfold(call, input, window_, *unfolded_);
      input.data = x.raw();
    }
    Buffer scratch;
    kernel_ =
        integer_conv(input, unfolded_ ? *unfolded_ : window_, packed_ ? *packed_ : own,
                     operands_.epilogue(call, places_, w.dim(0), y.raw(), scratch), workspace);
    if (!channels_last_) transpose_images(y, window_.output_size(), call.output(), workspace);
    operands_.finish(call);
  }

  const char* kernel() const override { return kernel_; }

 private:
  Groups pack(const Tensor& w, const Tensor* zeros, BufferPool* pool) const {
    // Without channels the sums are empty, and one tap does as well as any number.
    const Shape kernel = w.size() == 0 ? Shape{1} : w.shape().slice(2);
    const size_t taps = kernel.count();
    const bool is_depthwise = groups_ > 1 && w.shape()[0] == groups_ && w.dim(1) == 1;
    const size_t count = is_depthwise ? 1 : static_cast<size_t>(groups_);
    const bool has_dense_lines =
        groups_ == 1 && (attributes_.dilations().empty() || attributes_.dilations().back() == 1);
    WeightSource source{w.type(), w.raw(), w.dim(0) / count, w.dim(1) * taps, w.dim(1), taps};
    source.zeros = zeros ? zeros->raw() : nullptr;
    source.zero_stride = zeros && zeros->size() > 1 ? 1 : 0;
    source.taps = taps;
    source.taps_per_run = is_depthwise ? taps : has_dense_lines ? kernel.back() : 1;
    Groups groups;
    for (size_t i = 0; i < count; ++i) {
      groups.emplace_back(source, pool);
      source.data += source.columns * source.column_stride;
      source.zeros += source.columns * source.zero_stride;
    }
    if (is_depthwise) groups[0].form = IntegerWeights::Form::Depthwise;
    if (groups_ == 1) groups[0].shortcut = shortcut_for(groups[0], kernel);
    return groups;
  }

  Shortcut shortcut_for(const IntegerWeights& weights, const Shape& kernel) const {
    const Shape& strides = attributes_.strides();
    if (kernel == Shape{3, 3} && has_only_ones(strides) && has_only_ones(attributes_.dilations()) &&
        suits_winograd(weights))
      return Shortcut::Winograd;
    const bool has_stride = !strides.empty() && strides.back() != 1;
    return !has_stride && suits_toom_cook(weights, kernel.back()) ? Shortcut::ToomCook
                                                                  : Shortcut::None;
  }

  IntegerOperands operands_{inputs_, activation_};
  const char* kernel_ = "";
  std::shared_ptr<const Groups> packed_;
  std::optional<Window> unfolded_;
};

constexpr auto kMakeWithAllRoles = make<IntegerConv, &IntegerProduct::kAllRoles>;
constexpr auto kMakeQLinear = make<IntegerConv, &IntegerProduct::kQLinear>;

constexpr OpRow kRows[] = {
    {"ConvInteger", {10}, {2, 4}, kBytes, kMakeWithAllRoles, kUnboundedTime | kWantsChannelsLast},
    {"QLinearConv", {10}, {8, 9}, kBytes, kMakeQLinear, kUnboundedTime | kWantsChannelsLast},
    {"com.microsoft.QLinearConv", {1}, {8, 9}, kBytes, kMakeQLinear, kUnboundedTime},
    {"onnxlet.QuantizedConv",
     {1},
     {2, 10},
     kBytes,
     kMakeWithAllRoles,
     kUnboundedTime | kWantsChannelsLast},
};

}  // namespace

OpRows integer_conv_ops() { return kRows; }

}  // namespace onnxlet
