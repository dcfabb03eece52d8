#include "kernels/conv/convolution.h"

#include <algorithm>

#include "kernels/conv/depthwise.h"
#include "kernels/conv/direct_convolution.h"
#include "kernels/conv/toom_cook.h"
#include "kernels/conv/winograd.h"
#include "kernels/gemm/microkernel.h"
#include "kernels/gemm/wide_tile.h"

namespace onnxlet {
namespace {

// Fewer outputs never repay transforming the weights.
constexpr size_t kLeastTransformedPixels = 16;

// The multiply-adds of one group.
double direct_cost(const Convolution& convolution) {
  const FilterShape& shape = convolution.filter->shape();
  return static_cast<double>(convolution.lines() * convolution.axes[2].output) *
         static_cast<double>(shape.taps() * shape.inputs) *
         static_cast<double>(round_up(shape.outputs, kPanelWidth));
}

bool is_matrix_product(const Convolution& convolution) {
  return convolution.filter->shape().groups == 1 && convolution.is_dense() &&
         std::ranges::all_of(convolution.axes, &WindowAxis::is_pointwise);
}

}  // namespace

bool Convolution::is_dense() const {
  const size_t channels = filter->shape().groups * filter->shape().outputs;
  return steps[3] == channels && batch * steps[0] == lines() * axes[2].output * channels;
}

size_t Convolution::line_offset(size_t line) const {
  const size_t plane = line / axes[1].output;
  return plane / axes[0].output * steps[0] + plane % axes[0].output * steps[1] +
         line % axes[1].output * steps[2];
}

void Convolution::input_lines(size_t line, const float** target) const {
  const auto& [depth, height, width] = axes;
  const size_t plane = line / height.output;
  const size_t image = plane / depth.output;
  const size_t line_size = width.input * filter->shape().groups * filter->shape().inputs;
  for (int32_t z_tap = 0; z_tap < depth.kernel; ++z_tap) {
    const int32_t z = depth.position(static_cast<int32_t>(plane % depth.output), z_tap);
    for (int32_t y_tap = 0; y_tap < height.kernel; ++y_tap) {
      const int32_t row = height.position(static_cast<int32_t>(line % height.output), y_tap);
      *target++ = depth.is_inside(z) && height.is_inside(row)
                      ? x + ((image * depth.input + z) * height.input + row) * line_size
                      : nullptr;
    }
  }
}

const char* convolve(Convolution convolution, Workspace& workspace) {
  // Kernels work along the width, so an image that is one pixel wide is turned on its side.
  if (const WindowAxis& width = convolution.axes[2]; width.input == 1 && width.is_pointwise()) {
    std::swap(convolution.axes[1], convolution.axes[2]);
    convolution.steps[3] = convolution.steps[2];
  }
  const FilterShape& shape = convolution.filter->shape();
  if (shape.is_depthwise()) {
    convolve_depthwise(convolution, workspace);
    return "depthwise";
  }
  if (is_matrix_product(convolution)) {
    gemm(convolution.lines() * convolution.axes[2].output, {convolution.x, shape.inputs},
         convolution.filter->panels(0), {convolution.y, shape.outputs},
         {1, convolution.bias, {convolution.residual, shape.outputs}, convolution.activation},
         workspace);
    return "pointwise";
  }
  const double direct = direct_cost(convolution);
  note_product(static_cast<uint64_t>(direct) * shape.groups);
  if (simd::kIsForSpeed &&
      convolution.lines() * convolution.axes[2].output >= kLeastTransformedPixels) {
    // Smaller gains would not be worth the rounding.
    const double most = 0.85 * direct;
    const double winograd = winograd_cost(convolution);
    if (toom_cook_cost(convolution) < std::min(winograd, most)) {
      if (convolve_by_toom_cook(convolution, workspace)) return "toom-cook";
    } else if (winograd < most && convolve_by_winograd(convolution, workspace)) {
      return "winograd";
    }
  }
  convolve_directly(convolution, workspace);
  return "direct";
}

}  // namespace onnxlet
