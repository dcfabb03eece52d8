// GridSample, of one to three axes.
#include <algorithm>

#include "gpu/kernel.h"
#include "ops/image/grid_sample_description.h"

namespace onnxlet::gpu {
namespace {

// A thread finds a point's taps once for this many channels.
constexpr size_t kChannels = 8;
// Along a longer axis, float32 would not hold every place that the shader counts with.
constexpr int64_t kLongestAxis = 1 << 20;

class GridSample final : public Described<GridSampleDescription> {
 public:
  using Described::Described;

  void encode(EncodeCall& call) override {
    if (dims_.size() > 3) decline("its shader takes three spatial axes at most");
    if (std::ranges::max(dims_) > kLongestAxis) decline("an axis is too long for its shader");
    const DeviceTensor y = call.output();
    const size_t points = y.shape.count(2);
    // As a grid has them, from the last.
    const auto length = [&](size_t i) {
      return i < dims_.size() ? dims_[dims_.size() - 1 - i] : 1;
    };
    const char* const modes[] = {"LINEAR", "NEAREST", "CUBIC"};
    Dispatch(call, "grid_sample")
        .read("x", call.input(0))
        .read("grid", call.input(1))
        .write("y", y)
        .define(modes[static_cast<size_t>(mode_)], 1)
        .define("RANK", std::ssize(dims_))
        .define("CHANNELS", kChannels)
        .set4("lengths", length(0), length(1), length(2))
        .set("points", points)
        .set("channels", y.dim(1))
        .set("pads_zeros", padding_ == Padding::Zeros)
        .set("reflects", padding_ == Padding::Reflection)
        .set("aligns_corners", aligns_corners_)
        .set("cubic", static_cast<float>(kCubicCoefficient))
        .each(y.dim(0) * divide_up(y.dim(1), kChannels) * points);
  }
};

constexpr KernelRow kRows[] = {{"GridSample", kReals, make_kernel<GridSample>}};

}  // namespace

KernelRows grid_sample_kernels() { return kRows; }

}  // namespace onnxlet::gpu
