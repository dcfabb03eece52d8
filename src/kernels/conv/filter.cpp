#include "kernels/conv/filter.h"

#include "kernels/gemm/microkernel.h"

namespace onnxlet {
namespace {

const float* tap_of(const FilterShape& shape, const StridedFilter& weights, size_t tap) {
  const float* place = weights.data;
  ROLLED for (size_t axis = kFilterAxes; axis-- > 0; tap /= shape.kernel[axis]) {
    place += static_cast<ptrdiff_t>(tap % shape.kernel[axis]) * weights.tap_strides[axis];
  }
  return place;
}

void pack_depthwise(const FilterShape& shape, const StridedFilter& weights, float* target) {
  for (size_t tap = 0; tap < shape.taps(); ++tap) {
    const float* source = tap_of(shape, weights, tap);
    ROLLED for (size_t i = 0; i < round_up(shape.groups, 4); ++i) {
      const size_t channel = std::min(i - i % 4, shape.groups - 4) + i % 4;
      target[(i / 4 * shape.taps() + tap) * 4 + i % 4] = source[channel * weights.group_stride];
    }
  }
}

void pack_groups(const FilterShape& shape, const StridedFilter& weights, float* target) {
  const size_t depth = shape.taps() * shape.inputs;
  const auto size = static_cast<size_t>(packed_size(depth, shape.outputs));
  for (size_t group = 0; group < shape.groups; ++group, target += size) {
    // A few outputs at a time, whose weights stay in cache while each tap is picked from them.
    for (size_t column = 0, count = 0; column < shape.outputs; column += count) {
      const size_t left = shape.outputs - column;
      count = left < 2 * kPanelWidth ? left : kPanelWidth;
      const size_t offset = group * weights.group_stride + column * weights.output_stride;
      for (size_t tap = 0; tap < shape.taps(); ++tap) {
        pack_rows({tap_of(shape, weights, tap) + offset, shape.inputs, count, weights.input_stride,
                   weights.output_stride},
                  tap * shape.inputs, depth, target + column * depth);
      }
    }
  }
}

}  // namespace

uint64_t packed_size(const FilterShape& shape) {
  if (shape.is_depthwise()) return uint64_t{round_up(shape.groups, 4)} * shape.taps();
  return shape.groups * packed_size(shape.taps() * shape.inputs, shape.outputs);
}

void pack_filter(const FilterShape& shape, const StridedFilter& weights, float* target) {
  if (shape.is_depthwise()) {
    pack_depthwise(shape, weights, target);
  } else {
    pack_groups(shape, weights, target);
  }
}

Panels Filter::panels(size_t group) const {
  const size_t depth = shape_.taps() * shape_.inputs;
  const auto size = static_cast<size_t>(packed_size(depth, shape_.outputs));
  return {packed_ + group * size, depth, shape_.outputs, is_narrow(shape_.outputs)};
}

}  // namespace onnxlet
