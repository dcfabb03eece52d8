// GridSample, and AffineGrid, which makes grids for it.
#include <algorithm>
#include <cmath>

#include "kernels/movement/gather.h"
#include "kernels/movement/strided_copy.h"
#include "ops/image/cubic.h"
#include "ops/image/grid_sample_description.h"
#include "ops/image/tap_table.h"
#include "ops/movement/indices.h"

namespace onnxlet {
namespace {

// The taps that are held at one time. With a power of two, their rows would share cache sets.
constexpr double kTapsAtOnce = 1'000'000;

class GridSample final : public GridSampleDescription {
 public:
  explicit GridSample(NodeReader& node) : GridSampleDescription(node) {}

  void run(RunCall& call) override {
    Tensor& output = call.output();
    const DType type = mode_ == Mode::Nearest ? output.type() : interpolation_type(output.type());
    const Tensor input = call.converted(call.input(0), type);
    Tensor values = type == output.type() ? output : call.temporary(type, output.shape());
    const size_t size = size_of(type);
    const size_t channels = output.dim(1);
    const size_t points = output.shape().count(2);
    const size_t plane = dims_.count();
    // The usual case has a kernel, which needs float32 to hold every place exactly.
    const bool is_bilinear = mode_ == Mode::Linear && type == DType::Float32 && dims_.size() == 2 &&
                             padding_ != Padding::Reflection && points >= 4 && plane < 1 << 24;
    const Tensor grid = call.converted(call.input(1), is_bilinear ? type : DType::Float64);
    const double* next = is_bilinear ? nullptr : grid.data<double>();
    const double taps = std::pow(mode_ == Mode::Cubic ? 4 : 2, dims_.size());
    const auto most = static_cast<size_t>(std::ceil(kTapsAtOnce / taps));
    for (size_t image = 0; image < output.dim(0); ++image) {
      const std::byte* source = input.raw() + image * channels * plane * size;
      std::byte* target = values.raw() + image * channels * points * size;
      if (mode_ == Mode::Nearest) {
        const Tensor picks = nearest_picks(call, next, points);
        const Picks axes[] = {{}, picks.elements<int32_t>()};
        gather_axes(size, {input.shape()[1], static_cast<int64_t>(plane)}, axes, nullptr, source,
                    target, call.workspace());
        continue;
      }
      for (size_t first = 0, count = 0; first < points; first += count) {
        // The last piece is not short: the kernel needs four points.
        count = points - first < 2 * most ? points - first : most;
        TapTable table(type, plane, count, taps);
        if (is_bilinear) {
          table.set_grid(grid_axis(0), grid_axis(1),
                         grid.data<float>() + (image * points + first) * 2);
        } else {
          for (size_t i = 0; i < count; ++i) table.set_sample(i, 0, read_point(next), 1);
        }
        if (count == points) {
          table.apply(channels, 1, source, target, call.workspace());
          continue;
        }
        const Shape shape{output.shape()[1], static_cast<int64_t>(count)};
        Tensor piece = call.temporary(type, shape);
        table.apply(channels, 1, source, piece.raw(), call.workspace());
        StridedCopy(size, shape, shape.strides(), {static_cast<int64_t>(points), 1})(
            piece.raw(), target + first * size, call.workspace());
      }
    }
    if (type == output.type()) return;
    // Unlike Resize, the standard has this operator cast its results.
    output = call.converted(values, output.type());
  }

 private:
  GridAxis grid_axis(size_t index) const {
    const auto last = static_cast<float>(dims_[index] - 1);
    const float margin = padding_ == Padding::Zeros ? 1 : 0;
    return {static_cast<int32_t>(dims_[index]), (aligns_corners_ ? last : last + 1) / 2, -margin,
            last + margin};
  }

  // Brings a place into an axis, unless the padding is zeros.
  double padded(double x, double length) const {
    if (padding_ == Padding::Zeros || (x >= 0 && x <= length - 1)) return x;
    const double edge = aligns_corners_ ? 0 : -0.5;
    const double span = length - 1 - 2 * edge;
    if (padding_ == Padding::Reflection && span > 0) {
      x = edge + span - std::abs(std::fmod(std::abs(x - edge), 2 * span) - span);
    }
    return std::clamp(x, 0.0, length - 1);
  }

  void find_taps(double normalized, AxisTaps& taps) const {
    const auto length = static_cast<double>(taps.length);
    double x =
        aligns_corners_ ? (normalized + 1) / 2 * (length - 1) : ((normalized + 1) * length - 1) / 2;
    if (std::isnan(x)) x = -INFINITY;  // as in the kernel
    if (mode_ == Mode::Nearest) {
      // In float32, so that a grid of that type that aims between two pixels does tie.
      taps.add(padded(std::nearbyint(is_grid_wide_ ? x : static_cast<float>(x)), length), 1);
    } else if (mode_ == Mode::Linear) {
      x = padded(x, length);
      const double first = std::floor(x);
      taps.add(first, 1 - (x - first));
      taps.add(first + 1, x - first);
    } else {
      // Further out, every tap reads the border all the same.
      if (padding_ == Padding::Border) x = std::clamp(x, -2.0, length + 1);
      for (const double step : {-1, 0, 1, 2}) {
        const double place = std::floor(x) + step;
        taps.add(padded(place, length), cubic_weight(place - x, kCubicCoefficient));
      }
    }
  }

  // A grid has its coordinates in the opposite order to the axes.
  std::span<const AxisTaps> read_point(const double*& next) {
    for (size_t i = dims_.size(); i-- > 0;) {
      taps_[i].length = static_cast<size_t>(dims_[i]);
      taps_[i].count = 0;
      find_taps(*next++, taps_[i]);
    }
    return {taps_, dims_.size()};
  }

  Tensor nearest_picks(const RunCall& call, const double*& next, size_t points) {
    Tensor picks = call.temporary(DType::Int32, {static_cast<int64_t>(points)});
    for (int32_t& pick : picks.elements<int32_t>()) {
      size_t place = 0;
      bool is_inside = true;
      for (const AxisTaps& axis : read_point(next)) {
        place = place * axis.length + axis.places[0];
        is_inside &= axis.weights[0] != 0;
      }
      pick = is_inside ? static_cast<int32_t>(place) : kPickFiller;
    }
    return picks;
  }

  AxisTaps taps_[kMaxRank];
};

class AffineGrid final : public Op {
 public:
  explicit AffineGrid(NodeReader& node) : aligns_corners_(node.flag("align_corners")) {}

  void reshape(ReshapeCall& call) override {
    Shape shape = axis_list_input(call, 1);
    require(shape.size() == 4 || shape.size() == 5, "size is {}, but must have 4 or 5 entries",
            shape);
    const int64_t rank = std::ssize(shape) - 2;
    call.require_shape(0, {shape[0], rank, rank + 1});
    shape.erase(1);
    shape.push_back(rank);
    call.declare(0, call.type(0), shape);
  }

  void run(RunCall& call) override {
    Tensor& grid = call.output();
    const size_t rank = grid.dim(-1);
    const size_t points = grid.size() / rank;
    double* next = grid.data<double>();
    const double* thetas = call.input(0).data<double>();
    for (size_t point = 0; point < points; ++point) {
      double base[3];  // x first
      size_t rest = point;
      for (size_t i = 0; i < rank; ++i) {
        const auto length = static_cast<size_t>(grid.shape()[rank - i]);
        base[i] = normalized(static_cast<double>(rest % length), static_cast<double>(length));
        rest /= length;
      }
      const double* theta = thetas + rest * rank * (rank + 1);
      for (size_t row = 0; row < rank; ++row) {
        double sum = 0;
        for (size_t i = 0; i < rank; ++i) sum += *theta++ * base[i];
        *next++ = sum + *theta++;
      }
    }
  }

 private:
  double normalized(double place, double length) const {
    if (!aligns_corners_) return (2 * place + 1) / length - 1;
    return length > 1 ? 2 * place / (length - 1) - 1 : -1;
  }

  bool aligns_corners_;
};

constexpr OpRow kRows[] = {
    {"AffineGrid", {20}, {2, 2}, kFloats, make<AffineGrid>, kFloatsAsDouble},
    {"GridSample",
     {16},
     {2, 2},
     kAnyType & ~kPacked,
     make<GridSample>,
     kUnboundedTime | kWidens | kMixesFloats},
};

}  // namespace

OpRows grid_sample_ops() { return kRows; }

}  // namespace onnxlet
