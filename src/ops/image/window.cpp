#include "ops/image/window.h"

#include <algorithm>

#include "core/error.h"

namespace onnxlet {
namespace {

void require_at_least(int64_t least, const char* name, Ints values) {
  for (const int64_t value : values) {
    require(value >= least, "{} is {}, but none may be below {}", name, values, least);
    if (value > kMaxElements) {
      fail(Code::Limit, "{} is {}, past the limit of {}", name, values, kMaxElements);
    }
  }
}

Ints read_list(NodeReader& node, const char* name, int64_t least) {
  const Ints values = node.integers(name);
  require_at_least(least, name, values);
  return values;
}

int64_t entry(const Shape& list, const char* name, size_t index, size_t rank, int64_t otherwise) {
  if (list.empty()) return otherwise;
  require(list.size() == rank, "{} is for {} spatial axes, but the input has {}", name, list.size(),
          rank);
  return list[index];
}

void require_spatial(const Shape& shape) {
  require(shape.size() >= 3, "shape {} lacks a batch, channel or spatial axis", shape);
}

}  // namespace

// Each given field is below 2^31, so sums of two products cannot overflow.
struct WindowAttributes::Axis {
  int64_t input;
  int64_t stride;
  int64_t extent;  // of the dilated kernel
  int64_t pad_begin;
  int64_t pad_end;
  int64_t output = 0;
};

WindowAttributes::WindowAttributes(NodeReader& node, unsigned has)
    : is_transposed_((has & kTransposed) != 0),
      may_overhang_((has & kMayOverhang) != 0),
      strides_(read_list(node, "strides", 1)) {
  // Some exporters write an empty auto_pad for the default.
  if ((has & kAutoPad) != 0 && !node.text("auto_pad", "").empty()) {
    auto_pad_ = node.choice<AutoPad>("auto_pad", "NOTSET|VALID|SAME_UPPER|SAME_LOWER");
  }
  if ((has & kKernelShape) != 0) kernel_shape_ = Shape(read_list(node, "kernel_shape", 1));
  if ((has & kDilations) != 0) dilations_ = Shape(read_list(node, "dilations", 1));
  if ((has & kCeilMode) != 0) ceil_mode_ = node.flag("ceil_mode");
  if (is_transposed_) {
    output_padding_ = Shape(read_list(node, "output_padding", 0));
    output_shape_ = Shape(read_list(node, "output_shape", 0));
  }
  const Ints pads = read_list(node, "pads", 0);
  require(pads.size() % 2 == 0, "pads is {}, but must have two entries for each axis", pads);
  if (auto_pad_ != AutoPad::NotSet) return;
  pads_begin_ = Shape(pads.first(pads.size() / 2));
  pads_end_ = Shape(pads.last(pads.size() / 2));
}

Window WindowAttributes::on(const Shape& input, const Shape& kernel) const {
  const Shape& taps = kernel.empty() ? kernel_shape_ : kernel;
  require(!taps.empty(), "attribute \"kernel_shape\" is missing");
  require(kernel_shape_.empty() || kernel_shape_ == taps,
          "kernel_shape is {}, but the weights have a kernel of {}", kernel_shape_, taps);
  require_at_least(1, "the kernel", taps);
  require_at_least(0, "the spatial shape", input);
  static_cast<void>(taps.count());

  Window window;
  const size_t rank = window.rank = input.size();
  require(rank > 0, "the input has no spatial axis");
  for (size_t i = 0; i < rank; ++i) {
    const int64_t size = entry(taps, "the kernel", i, rank, 1);
    const int64_t dilation = entry(dilations_, "dilations", i, rank, 1);
    Axis axis{input[i], entry(strides_, "strides", i, rank, 1), (size - 1) * dilation + 1,
              entry(pads_begin_, "pads", i, rank, 0), entry(pads_end_, "pads", i, rank, 0)};
    if (is_transposed_) {
      spread(axis, i, rank);
    } else {
      slide(axis);
    }
    const int64_t steps = std::max<int64_t>((is_transposed_ ? axis.input : axis.output) - 1, 0);
    const int64_t padded = (is_transposed_ ? axis.output : axis.input) + axis.pad_begin;
    if (std::max(checked_add(checked_mul(steps, axis.stride), axis.extent),
                 padded + std::max<int64_t>(axis.pad_end, 0)) > kMaxElements) {
      fail(Code::Limit, "spatial axis {} with its padding is past the limit of {}", i,
           kMaxElements);
    }
    const auto narrow = [](int64_t value) { return static_cast<int32_t>(value); };
    window.axes[i] = {narrow(axis.input),  narrow(axis.output), narrow(size),
                      narrow(axis.stride), narrow(dilation),    narrow(axis.pad_begin),
                      narrow(axis.pad_end)};
  }
  return window;
}

Dims WindowAttributes::infer(const Dims& input, const Dims& weights, int64_t channels,
                             bool input_is_last, bool output_is_last) const {
  if (!input && !weights) return {};
  const Shape x = input ? *input : unknown_dims(weights->size());
  if (x.size() < 3 || (weights && weights->size() != x.size())) return {};
  const Shape spatial = spatial_dims(x, input_is_last);
  const Shape kernel = weights ? weights->slice(2) : kernel_shape_;
  if (!kernel.empty() && std::min(std::ranges::min(spatial), std::ranges::min(kernel)) >= 0) {
    return windowed_shape(on(spatial, kernel), x[0], channels, output_is_last);
  }
  Shape dims = unknown_dims(x.size());
  dims[0] = x[0];
  (output_is_last ? dims.back() : dims[1]) = channels;
  return dims;
}

void WindowAttributes::slide(Axis& axis) const {
  if (auto_pad_ >= AutoPad::SameUpper) {
    axis.output = (axis.input + axis.stride - 1) / axis.stride;
    const int64_t reach = (axis.output - 1) * axis.stride + axis.extent;
    split_padding(axis, std::max<int64_t>(reach - axis.input, 0));
    return;
  }
  const int64_t padded = axis.input + axis.pad_begin + axis.pad_end;
  const int64_t room = padded - axis.extent;
  // A pointwise convolution passes an empty input on, so that it can change places with a pool.
  require(room >= 0 || axis.extent == 1 || (may_overhang_ && room > -2 * axis.stride),
          "a window of {} does not fit an input of {}, padding included", axis.extent, padded);
  // As in PaddlePaddle and onnxruntime, the quotient is cut toward zero. So a window that is too
  // long by less than a stride still gives one output.
  const int64_t steps = (room + (ceil_mode_ && room > 0 ? axis.stride - 1 : 0)) / axis.stride;
  axis.output = padded > 0 ? steps + 1 : 0;
  if (!ceil_mode_) return;
  // No window starts in the padding at the end.
  axis.output =
      std::min(axis.output, (axis.input + axis.pad_begin + axis.stride - 1) / axis.stride);
}

void WindowAttributes::spread(Axis& axis, size_t index, size_t rank) const {
  const int64_t reach = (axis.input - 1) * axis.stride + axis.extent +
                        entry(output_padding_, "output_padding", index, rank, 0);
  if (output_shape_.empty() && auto_pad_ < AutoPad::SameUpper) {
    axis.output = reach - axis.pad_begin - axis.pad_end;
    require(axis.output >= 0, "the pads remove more than the {} outputs of spatial axis {}", reach,
            index);
    return;
  }
  // Older exporters put the batch and the channels in output_shape too.
  const Shape wanted = output_shape_.slice(output_shape_.size() == rank + 2 ? 2 : 0);
  axis.output = entry(wanted, "output_shape", index, rank, axis.input * axis.stride);
  split_padding(axis, std::max<int64_t>(reach - axis.output, 0));
  axis.pad_end = reach - axis.output - axis.pad_begin;
}

void WindowAttributes::split_padding(Axis& axis, int64_t total) const {
  axis.pad_begin = auto_pad_ == AutoPad::SameUpper ? total / 2 : total - total / 2;
  axis.pad_end = total - axis.pad_begin;
}

Shape spatial_dims(const Shape& shape, bool channels_last) {
  require_spatial(shape);
  return channels_last ? shape.slice(1, shape.size() - 1) : shape.slice(2);
}

int64_t channel_count(const Shape& shape, bool channels_last) {
  require_spatial(shape);
  return channels_last ? shape.back() : shape[1];
}

Shape windowed_shape(const Window& window, int64_t batch, int64_t channels, bool channels_last) {
  Shape shape{batch};
  for (size_t i = 0; i < window.rank; ++i) shape.push_back(window.axes[i].output);
  shape.insert(channels_last ? shape.size() : 1, channels);
  return shape;
}

}  // namespace onnxlet
