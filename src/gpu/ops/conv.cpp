// Conv and ConvTranspose, of one to three axes.
#include <numeric>

#include "gpu/kernel.h"
#include "gpu/ops/product.h"
#include "gpu/ops/window.h"
#include "ops/image/conv_description.h"

namespace onnxlet::gpu {
namespace {

class Conv final : public Described<ConvDescription> {
 public:
  using Described::Described;

  // The weights become a matrix for each tap, with a row for each input channel.
  Shape axis_order(size_t input, size_t rank) const override {
    if (input != 1 || rank < 3) return {};
    Shape order;
    for (size_t axis = 2; axis < rank; ++axis) order.push_back(static_cast<int64_t>(axis));
    order.append(is_transposed_ ? Shape{0, 1} : Shape{1, 0});
    return order;
  }

  void encode(EncodeCall& call) override {
    if (window_.rank > 3) decline("its shader takes three spatial axes at most");
    Epilogue epilogue;
    if (call.has(2)) epilogue.bias = call.input(2);
    encode_product(call, tail_, epilogue, [&](const Epilogue& whole) {
      if (groups_ == 1 && !planar_input_ && !is_transposed_ && window_.is_pointwise()) {
        const ProductSizes sizes{images(call) * window_.output_size(), static_cast<size_t>(inputs_),
                                 static_cast<size_t>(outputs_)};
        multiply(call, sizes, {call.input(0)}, {call.input(1)}, whole);
      } else if (groups_ == inputs_ && groups_ > 1) {
        encode_depthwise(call, whole);
      } else {
        encode_implicit_product(call, whole);
      }
    });
  }

 private:
  static size_t images(const EncodeCall& call) { return call.shape(0)[0]; }

  void set_geometry(Dispatch& dispatch) const {
    set_window(dispatch, window_);
    set_image_steps(dispatch, "x_steps", window_.input_size(), inputs_, !planar_input_);
    set_image_steps(dispatch, "y_steps", window_.output_size(), outputs_, channels_last_);
    dispatch.set("inputs", inputs_).set("outputs", outputs_).define("TRANSPOSED", is_transposed_);
  }

  // A thread takes four channels of a few pixels in a row, where the layout allows.
  void encode_depthwise(EncodeCall& call, const Epilogue& epilogue) const {
    constexpr size_t kPixels = 4;
    const bool is_wide = !planar_input_ && inputs_ == outputs_ && inputs_ % 4 == 0;
    const size_t width = window_.width().output;
    Dispatch dispatch(call, "depthwise");
    set_geometry(dispatch);
    dispatch.read("x", call.input(0), four_if(is_wide)).read("w", call.input(1), four_if(is_wide));
    epilogue.set_in(dispatch, four_if(is_wide));
    dispatch.each(images(call) * (window_.output_size() / width) * divide_up(width, kPixels) *
                  divide_up(outputs_, 4));
  }

  // In a transposed window, the outputs that lie a stride apart have the same taps. Each such phase
  // is a product of its own.
  void encode_implicit_product(EncodeCall& call, const Epilogue& epilogue) const {
    const auto phases = [&](const WindowAxis& axis) {
      return is_transposed_ ? std::min(axis.stride, axis.output) : 1;
    };
    const auto tap_step = [&](const WindowAxis& axis) {
      return is_transposed_ ? axis.stride / std::gcd(axis.stride, axis.dilation) : 1;
    };
    const auto places = [&](const WindowAxis& axis) {
      return (axis.output - 1) / phases(axis) + 1;
    };
    const auto taps = [&](const WindowAxis& axis) {
      return (axis.kernel - 1) / tap_step(axis) + 1;
    };

    const size_t group_inputs = inputs_ / groups_;
    const size_t group_outputs = outputs_ / groups_;
    ProductSizes sizes{images(call), group_inputs, group_outputs, static_cast<size_t>(groups_)};
    for (const WindowAxis& axis : std::span(window_.axes, window_.rank)) {
      sizes.rows *= places(axis);
      sizes.depth *= taps(axis);
      sizes.count *= phases(axis);
    }
    const bool is_x_wide = !planar_input_ && group_inputs % 4 == 0;
    const bool is_w_wide = group_outputs % 4 == 0;
    Dispatch dispatch(call, "conv");
    set_geometry(dispatch);
    set_axes(dispatch, window_, "phases", phases);
    set_axes(dispatch, window_, "tap_step", tap_step);
    set_axes(dispatch, window_, "places", places);
    set_axes(dispatch, window_, "taps", taps);
    dispatch.read("x", call.input(0), four_if(is_x_wide))
        .read("w", call.input(1), four_if(is_w_wide))
        .set("group_inputs", group_inputs)
        .define("X_WIDE", is_x_wide);
    epilogue.set_in(dispatch, four_if(is_w_wide && channels_last_));
    dispatch_tiles(dispatch, sizes);
  }
};

using enum ConvDescription::Kind;

constexpr KernelRow kRows[] = {
    {"Conv", kReals, make_kernel<Conv, Plain>, 0, Weight::Heavy, Halves::All, kWeightsAt<1>},
    {"ConvTranspose", kReals, make_kernel<Conv, Transposed>, 0, Weight::Heavy, Halves::All,
     kWeightsAt<1>},
    {"com.microsoft.FusedConv", kReals, make_kernel<Conv, Microsoft>, 0, Weight::Heavy, Halves::All,
     kWeightsAt<1>},
    {"onnxlet.Conv", kReals, make_kernel<Conv, Plain>, 0, Weight::Heavy, Halves::All,
     kWeightsAt<1>},
    {"onnxlet.ConvTranspose", kReals, make_kernel<Conv, Transposed>, 0, Weight::Heavy, Halves::All,
     kWeightsAt<1>},
};

}  // namespace

KernelRows conv_kernels() { return kRows; }

}  // namespace onnxlet::gpu
