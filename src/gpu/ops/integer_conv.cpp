// ConvInteger, QLinearConv and onnxlet.QuantizedConv, of one to three axes.
#include "gpu/ops/integer_product.h"
#include "gpu/ops/window.h"
#include "graph/dims.h"
#include "ops/quantized/integer_conv_description.h"

namespace onnxlet::gpu {
namespace {

class IntegerConv final : public Described<IntegerConvDescription> {
 public:
  IntegerConv(NodeReader& node, const Signature* signature)
      : Described(node, signature),
        is_depthwise_(groups_ > 1 && dim_of(node.input(inputs_[kW]), 1) == 1) {}

  // Each output channel becomes a line of taps. Depthwise, each tap becomes a line of channels.
  Shape axis_order(size_t input, size_t rank) const override {
    if (input != inputs_[kW] || rank < 3) return {};
    Shape order;
    for (size_t axis = 2; axis < rank; ++axis) order.push_back(static_cast<int64_t>(axis));
    order.push_back(1);
    order.insert(is_depthwise_ ? order.size() : 0, 0);
    return order;
  }

  void encode(EncodeCall& call) override {
    if (window_.rank > 3) decline("its shader takes three spatial axes at most");
    if (is_depthwise_ && channels_ != groups_) decline("its weights are not of the declared shape");
    const IntegerBindings bindings{inputs_, places_, activation_,
                                   static_cast<size_t>(call.shape(inputs_[kW])[0])};
    Dispatch dispatch(call, is_depthwise_ ? "integer_depthwise" : "integer_conv");
    set_window(dispatch, window_);
    set_image_steps(dispatch, "x_steps", window_.input_size(), channels_, channels_last_);
    set_image_steps(dispatch, "y_steps", window_.output_size(), bindings.outputs, channels_last_);
    if (is_depthwise_) {
      encode_depthwise(dispatch, call, bindings);
    } else {
      encode_implicit_product(dispatch, call, bindings);
    }
  }

 private:
  size_t images(const EncodeCall& call) const { return call.shape(inputs_[kX])[0]; }

  void encode_depthwise(Dispatch& dispatch, EncodeCall& call,
                        const IntegerBindings& bindings) const {
    constexpr size_t kPixels = 4;
    const size_t outputs = bindings.outputs;
    const size_t width = window_.width().output;
    bindings.set_in(dispatch, call, outputs % 4 == 0, four_if(channels_last_ && outputs % 4 == 0));
    dispatch.set("multiplier", outputs / groups_)
        .define("X_WIDE", channels_last_ && outputs == channels_)
        .each(images(call) * (window_.output_size() / width) * divide_up(width, kPixels) *
              divide_up(outputs, 4));
  }

  void encode_implicit_product(Dispatch& dispatch, EncodeCall& call,
                               const IntegerBindings& bindings) const {
    const auto groups = static_cast<size_t>(groups_);
    const auto group_inputs = static_cast<size_t>(channels_ / groups_);
    const ProductSizes sizes{images(call) * window_.output_size(),
                             group_inputs * window_.kernel_size(), bindings.outputs / groups,
                             groups};
    bindings.set_in(dispatch, call, sizes.depth % 4 == 0,
                    four_if(channels_last_ && sizes.columns % 4 == 0));
    dispatch.set("group_inputs", group_inputs)
        .define("X_WIDE", channels_last_ && group_inputs % 4 == 0);
    dispatch_integer_tiles(dispatch, sizes);
  }

  bool is_depthwise_;
};

constexpr auto kMakeWithAllRoles = make_kernel<IntegerConv, &IntegerProduct::kAllRoles>;
constexpr auto kMakeQLinear = make_kernel<IntegerConv, &IntegerProduct::kQLinear>;

constexpr KernelRow kRows[] = {
    {"ConvInteger", kIntegerProductTypes, kMakeWithAllRoles, 0, Weight::Heavy},
    {"QLinearConv", kIntegerProductTypes, kMakeQLinear, 0, Weight::Heavy},
    {"com.microsoft.QLinearConv", kIntegerProductTypes, kMakeQLinear, 0, Weight::Heavy},
    {"onnxlet.QuantizedConv", kIntegerProductTypes, kMakeWithAllRoles, 0, Weight::Heavy},
};

}  // namespace

KernelRows integer_conv_kernels() { return kRows; }

}  // namespace onnxlet::gpu
