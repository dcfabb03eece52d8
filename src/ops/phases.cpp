#include "ops/phases.h"

#include <algorithm>
#include <utility>

namespace onnxlet {
namespace {

// Taps that are this far apart belong to one phase.
int32_t period(const WindowAxis& axis) {
  int32_t divisor = axis.stride;
  for (int32_t rest = axis.dilation; rest != 0;) divisor = std::exchange(rest, divisor % rest);
  return axis.stride / divisor;
}

int32_t first_taps(const WindowAxis& axis) { return std::min(period(axis), axis.kernel); }

int32_t tap_count(const WindowAxis& axis, int32_t first_tap) {
  return (axis.kernel - first_tap - 1) / period(axis) + 1;
}

// The first tap that reaches this output, or first_taps if none does.
int32_t first_tap_of(const WindowAxis& axis, int32_t output) {
  const int32_t end = first_taps(axis);
  int32_t tap = 0;
  while (tap < end && (output + axis.pad_begin - tap * axis.dilation) % axis.stride != 0) ++tap;
  return tap;
}

}  // namespace

PhasedFilter::PhasedFilter(const FilterShape& shape, const StridedFilter& weights,
                           const WindowAxis* axes) {
  if (!axes) {
    filters_.emplace_back(shape, weights);
    return;
  }
  const int32_t count = first_taps(axes[0]) * first_taps(axes[1]) * first_taps(axes[2]);
  FilterShape part = shape;
  for (int32_t index = 0; index < count; ++index) {
    StridedFilter taps = weights;
    int32_t rest = index;
    for (size_t i = kFilterAxes; i-- > 0; rest /= first_taps(axes[i])) {
      const int32_t first = rest % first_taps(axes[i]);
      const int32_t kernel = tap_count(axes[i], first);
      part.kernel[i] = kernel;
      // Later taps read earlier inputs, so their order is reversed.
      taps.data += (first + (kernel - 1) * period(axes[i])) * weights.tap_strides[i];
      taps.tap_strides[i] *= kernel > 1 ? -period(axes[i]) : 0;
    }
    filters_.emplace_back(part, taps);
  }
  filters_.emplace_back(FilterShape{shape.groups, shape.inputs, shape.outputs, {0, 1, 1}}, weights);
}

const char* PhasedFilter::convolve(Convolution whole, Workspace& workspace) const {
  if (filters_.size() == 1) {
    whole.filter = filters_.data();
    return onnxlet::convolve(whole, workspace);
  }
  const auto phases = [&](size_t i) {
    return std::min(whole.axes[i].stride, whole.axes[i].output);
  };
  const char* method = nullptr;
  for (int32_t phase = phases(0) * phases(1) * phases(2); phase-- > 0;) {
    Convolution part = whole;
    size_t filter = 0;
    bool has_taps = true;
    int32_t rest = phase;
    for (size_t i = 0; i < kFilterAxes; rest /= phases(i++)) {
      const WindowAxis& axis = whole.axes[i];
      const int32_t output = rest % phases(i);
      const int32_t first = first_tap_of(axis, output);
      filter = filter * first_taps(axis) + first;
      part.y += output * whole.steps[i + 1];
      if (part.residual) part.residual += output * whole.steps[i + 1];
      WindowAxis& slide = part.axes[i];
      slide = {axis.input, (axis.output - output - 1) / axis.stride + 1};
      if (slide.output > 1) part.steps[i + 1] *= axis.stride;
      has_taps = has_taps && first < first_taps(axis);
      if (!has_taps) continue;
      slide.dilation = axis.dilation / (axis.stride / period(axis));
      const int32_t last = first + (tap_count(axis, first) - 1) * period(axis);
      slide.pad_begin = (last * axis.dilation - output - axis.pad_begin) / axis.stride;
    }
    part.filter = has_taps ? &filters_[filter] : &filters_.back();
    for (size_t i = 0; i < kFilterAxes; ++i) {
      part.axes[i].kernel = static_cast<int32_t>(part.filter->shape().kernel[i]);
    }
    method = onnxlet::convolve(part, workspace);
  }
  return method;
}

}  // namespace onnxlet
