#include "ops/image/conv_transpose.h"

#include <algorithm>
#include <utility>

namespace onnxlet {
namespace {

// How the taps along one axis fall into phases. Each of the first `period` starts one.
struct PhasedAxis {
  // Euclid's algorithm, extended.
  explicit PhasedAxis(const WindowAxis& axis) : kernel(axis.kernel), divisor(axis.stride) {
    int64_t next = 1;
    for (int32_t rest = axis.dilation; rest != 0;) {
      inverse = std::exchange(next, inverse - divisor / rest * next);
      divisor = std::exchange(rest, divisor % rest);
    }
    period = axis.stride / divisor;
  }

  int32_t phases() const { return std::min(period, kernel); }
  int32_t tap_count(int32_t first) const { return (kernel - first - 1) / period + 1; }
  // In all phases before this one.
  int32_t taps_before(int32_t first) const {
    return kernel / period * first + std::min(first, kernel % period);
  }

  // The first tap that reaches a place of the padded output. It is past the kernel if none does.
  int32_t first_tap_of(int32_t place) const {
    if (place % divisor != 0) return kernel;
    return static_cast<int32_t>(place / divisor * (inverse + period) % period);
  }

  int32_t kernel;
  int32_t divisor;      // the greatest common one of stride and dilation
  int32_t period;       // taps that are this far apart belong to one phase
  int64_t inverse = 0;  // of dilation / divisor, modulo the period
};

}  // namespace

PhasedFilter::PhasedFilter(const FilterShape& shape, const StridedFilter& weights,
                           const WindowAxis* axes)
    : shape_(shape), is_transposed_(axes != nullptr), packed_(packed_size(shape) * sizeof(float)) {
  float* target = packed_.data<float>();
  if (!axes) {
    pack_filter(shape, weights, target);
    return;
  }
  const PhasedAxis phased[] = {PhasedAxis(axes[0]), PhasedAxis(axes[1]), PhasedAxis(axes[2])};
  const int32_t count = phased[0].phases() * phased[1].phases() * phased[2].phases();
  FilterShape part = shape;
  for (int32_t index = 0; index < count; ++index) {
    StridedFilter taps = weights;
    int32_t rest = index;
    for (size_t i = kFilterAxes; i-- > 0; rest /= phased[i].phases()) {
      const int32_t first = rest % phased[i].phases();
      const int32_t kernel = phased[i].tap_count(first);
      part.kernel[i] = kernel;
      // Later taps read earlier inputs, so their order is reversed.
      taps.data += (first + (kernel - 1) * phased[i].period) * weights.tap_strides[i];
      taps.tap_strides[i] *= kernel > 1 ? -phased[i].period : 0;
    }
    pack_filter(part, taps, target);
    target += packed_size(part);
  }
}

const char* PhasedFilter::convolve(Convolution whole, Workspace& workspace) const {
  if (!is_transposed_) {
    const Filter filter(shape_, packed_.data<float>());
    whole.filter = &filter;
    return onnxlet::convolve(whole, workspace);
  }
  const auto phases = [&](size_t i) {
    return std::min(whole.axes[i].stride, whole.axes[i].output);
  };
  const auto tap_size = static_cast<size_t>(packed_size(shape_) / shape_.taps());
  const char* method = nullptr;
  for (int32_t phase = phases(0) * phases(1) * phases(2); phase-- > 0;) {
    Convolution part = whole;
    FilterShape shape = shape_;
    size_t taps = 1;
    size_t taps_before = 0;
    int32_t rest = phase;
    for (size_t i = 0; i < kFilterAxes; rest /= phases(i++)) {
      const WindowAxis& axis = whole.axes[i];
      const PhasedAxis phased(axis);
      const int32_t output = rest % phases(i);
      const int32_t first = phased.first_tap_of(output + axis.pad_begin);
      part.y += output * whole.steps[i + 1];
      if (part.residual) part.residual += output * whole.steps[i + 1];
      WindowAxis& slide = part.axes[i];
      slide = {axis.input, (axis.output - output - 1) / axis.stride + 1};
      if (slide.output > 1) part.steps[i + 1] *= axis.stride;
      if (first >= axis.kernel) taps = 0;
      if (taps == 0) continue;
      slide.kernel = phased.tap_count(first);
      slide.dilation = axis.dilation / phased.divisor;
      const int32_t last = first + (slide.kernel - 1) * phased.period;
      slide.pad_begin = (last * axis.dilation - output - axis.pad_begin) / axis.stride;
      taps_before = taps_before * axis.kernel + taps * phased.taps_before(first);
      taps *= slide.kernel;
    }
    // Outputs that no tap reaches still get the bias.
    if (taps == 0) part.axes[0].kernel = 0;
    for (size_t i = 0; i < kFilterAxes; ++i) shape.kernel[i] = part.axes[i].kernel;
    const Filter filter(shape, packed_.data<float>() + taps_before * tap_size);
    part.filter = &filter;
    method = onnxlet::convolve(part, workspace);
  }
  return method;
}

}  // namespace onnxlet
