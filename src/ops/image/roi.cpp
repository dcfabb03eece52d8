// The pools over regions of interest: RoiAlign, MaxRoiPool and onnxruntime's CropAndResize.
#include <algorithm>
#include <cmath>

#include "ops/image/tap_table.h"
#include "ops/movement/indices.h"

namespace onnxlet {
namespace {

// Input 0 is [N, C, H, W], and input 1 has a row for each region.
class RoiPool : public Op {
 protected:
  RoiPool() = default;
  RoiPool(NodeReader& node, const Shape& bins) : scale_(node.real("spatial_scale", 1)) {
    set_bins(bins);
  }

  void set_bins(const Shape& bins) {
    require(bins.size() == 2 && bins[0] > 0 && bins[1] > 0,
            "the pooled shape is {}, but must be a positive height and width", bins);
    bins_ = bins;
  }

  void declare(ReshapeCall& call, int64_t row_length) const {
    call.require_rank(0, 4);
    call.require_same_type(0, 1, 2);
    call.require_rank(1, 2);
    const int64_t regions = call.shape(1)[0];
    call.require_shape(1, {regions, row_length});
    require(call.shape(0).count(2) > 0, "an empty input cannot be sampled");
    call.declare(0, call.type(0), {regions, call.shape(0)[1], bins_[0], bins_[1]});
  }

  // For regions of four coordinates, whose images input 2 names.
  void declare_with_images(ReshapeCall& call) const {
    declare(call, 4);
    call.require_type(2, kIndexTypes);
    call.require_shape(2, {call.shape(1)[0]});
  }

  // The first element of an image of the batch.
  static size_t image_start(const Tensor& input, double index) {
    require(index >= 0 && index < static_cast<double>(input.dim(0)),
            "batch index {} is out of range for a batch of {}", index, input.dim(0));
    return static_cast<size_t>(index) * input.shape().count(1);
  }

  // A coordinate of a region, in pixels. float32 rounds here, which decides how a region is cut.
  double scaled(const Tensor& regions, size_t index) const {
    return rounded(regions, load_double(regions.type(), regions.raw(), index) * scale_);
  }
  static double rounded(const Tensor& like, double x) {
    return like.type() == DType::Float32 ? static_cast<float>(x) : x;
  }

  double scale_ = 1;
  Shape bins_;
};

class RoiAlign final : public RoiPool {
 public:
  explicit RoiAlign(NodeReader& node)
      : RoiPool(node, {node.integer("output_height", 1), node.integer("output_width", 1)}),
        takes_max_(node.choice("mode", "avg|max") == 1),
        is_half_pixel_(node.opset() >= 16 && node.choice("coordinate_transformation_mode",
                                                         "half_pixel|output_half_pixel") == 0),
        sampling_ratio_(static_cast<double>(node.integer("sampling_ratio", 0))) {
    require(sampling_ratio_ >= 0, "sampling_ratio is {}, but may not be negative", sampling_ratio_);
  }

  void reshape(ReshapeCall& call) override { declare_with_images(call); }

  void run(RunCall& call) override {
    const Tensor& input = call.input(0);
    const Tensor& images = call.input(2);
    Tensor& output = call.output();
    const size_t size = size_of(input.type());
    for (size_t region = 0; region < images.size(); ++region) {
      const size_t first = image_start(input, load_double(images.type(), images.raw(), region));
      const std::byte* source = input.raw() + first * size;
      std::byte* target = output.raw() + region * output.shape().count(1) * size;
      const TapTable table = sample(input, call.input(1), region);
      if (takes_max_) {
        take_largest(table, input, source, target);
      } else {
        table.apply(input.dim(1), 1, source, target, call.workspace());
      }
    }
  }

 private:
  // How a region is cut along one axis.
  struct Cut {
    size_t length;  // of the input
    double start;
    double bin;
    double samples;  // in each bin
    double kept;     // a run of them that is longer than those that can lie in the input

    // `sample` counts within that run.
    AxisTaps taps(size_t index, size_t sample) const {
      double skipped = samples - kept;
      if (skipped > 0) {
        const double before = ((-1 - start) / bin - static_cast<double>(index)) * samples - 0.5;
        skipped = std::clamp(std::floor(before), 0.0, skipped);
      }
      const double place =
          static_cast<double>(index) + (skipped + static_cast<double>(sample) + 0.5) / samples;
      const double x = start + place * bin;
      const auto end = static_cast<double>(length);
      const double inside = x >= -1 && x <= end ? std::clamp(x, 0.0, end - 1) : -2;
      const double first = std::floor(inside);
      AxisTaps result{length};
      result.add(first, 1 - (inside - first));
      result.add(first + 1, inside - first);
      return result;
    }
  };

  Cut cut(const Tensor& input, const Tensor& regions, size_t region, size_t axis) const {
    const size_t index = 4 * region + 1 - axis;
    const double shift = is_half_pixel_ ? 0.5 : 0;
    const double start = rounded(regions, scaled(regions, index) - shift);
    double span = rounded(regions, rounded(regions, scaled(regions, index + 2) - shift) - start);
    if (!is_half_pixel_) span = std::max(span, 1.0);
    const double bin = rounded(regions, span / static_cast<double>(bins_[axis]));
    const size_t length = input.dim(2 + static_cast<int64_t>(axis));
    const double samples = sampling_ratio_ > 0 ? sampling_ratio_ : std::max(std::ceil(bin), 0.0);
    const double reach = std::ceil((static_cast<double>(length) + 1) * samples / bin) + 3;
    return {length, start, bin, samples, bin > 0 && reach < samples ? reach : samples};
  }

  TapTable sample(const Tensor& input, const Tensor& regions, size_t region) const {
    const Cut down = cut(input, regions, region, 0);
    const Cut across = cut(input, regions, region, 1);
    const double samples = down.samples * across.samples;
    TapTable table(input.type(), down.length * across.length, bins_.count(),
                   4 * down.kept * across.kept);
    if (samples == 0) return table;
    const auto width = static_cast<size_t>(bins_[1]);
    const auto per_row = static_cast<size_t>(across.kept);
    for (size_t bin = 0; bin < table.filter().outputs; ++bin) {
      for (size_t i = 0; 4 * i < table.filter().taps; ++i) {
        const AxisTaps axes[] = {down.taps(bin / width, i / per_row),
                                 across.taps(bin % width, i % per_row)};
        table.set_sample(bin, 4 * i, axes, takes_max_ ? 1 : 1 / samples);
      }
    }
    return table;
  }

  // The standard takes the largest of the weighted pixels, and not of the samples that they sum to.
  static void take_largest(const TapTable& table, const Tensor& input, const std::byte* source,
                           std::byte* target) {
    const AxisFilter& filter = table.filter();
    for (size_t i = 0; i < input.dim(1) * filter.outputs; ++i) {
      const size_t bin = i % filter.outputs;
      const size_t first = i / filter.outputs * filter.inputs;
      double largest = -INFINITY;
      for (size_t tap = 0; tap < filter.taps; ++tap) {
        const double x = load_double(input.type(), source, first + table.place(bin, tap));
        const double weight = table.weight(bin, tap);
        largest = std::max(largest, weight == 0 ? 0 : weight * x);
      }
      store_double(input.type(), target, i, largest);
    }
  }

  bool takes_max_;
  bool is_half_pixel_;
  double sampling_ratio_;
};

class MaxRoiPool final : public RoiPool {
 public:
  explicit MaxRoiPool(NodeReader& node) : RoiPool(node, Shape(node.integers("pooled_shape"))) {}

  void reshape(ReshapeCall& call) override { declare(call, 5); }

  void run(RunCall& call) override {
    const Tensor& input = call.input(0);
    const Tensor& regions = call.input(1);
    Tensor& output = call.output();
    const DType type = input.type();
    const size_t bins = bins_.count();
    const size_t channels = input.dim(1);
    const size_t width = input.dim(3);
    const size_t plane = input.shape().count(2);
    for (size_t i = 0; i < regions.dim(0) * bins; ++i) {
      const size_t region = i / bins;
      const size_t bin = i % bins;
      const Span rows = span(input, regions, region, 0, bin / output.dim(3));
      const Span columns = span(input, regions, region, 1, bin % output.dim(3));
      size_t first = image_start(input, load_double(type, regions.raw(), 5 * region));
      for (size_t channel = 0; channel < channels; ++channel, first += plane) {
        double largest = rows.begin < rows.end && columns.begin < columns.end ? -INFINITY : 0;
        for (size_t row = rows.begin; row < rows.end; ++row) {
          for (size_t column = columns.begin; column < columns.end; ++column) {
            largest =
                std::max(largest, load_double(type, input.raw(), first + row * width + column));
          }
        }
        store_double(type, output.raw(), (region * channels + channel) * bins + bin, largest);
      }
    }
  }

 private:
  struct Span {
    size_t begin;
    size_t end;
  };

  // The pixels of one bin along one axis. A region includes both of its corners.
  Span span(const Tensor& input, const Tensor& regions, size_t region, size_t axis,
            size_t bin) const {
    const size_t index = 5 * region + 2 - axis;
    const double start = std::round(scaled(regions, index));
    const double pixels = std::max(std::round(scaled(regions, index + 2)) - start + 1, 1.0);
    const double step = rounded(regions, pixels / static_cast<double>(bins_[axis]));
    const auto inside = [&](double x) {
      const auto length = static_cast<double>(input.shape()[2 + axis]);
      return x > 0 ? static_cast<size_t>(std::min(x, length)) : 0;
    };
    return {inside(start + std::floor(rounded(regions, static_cast<double>(bin) * step))),
            inside(start + std::ceil(rounded(regions, static_cast<double>(bin + 1) * step)))};
  }
};

// TensorFlow's crop_and_resize, with the channels first. A region is its top, left, bottom and
// right, where 0 is the middle of the first pixel and 1 that of the last.
class CropAndResize final : public RoiPool {
 public:
  explicit CropAndResize(NodeReader& node)
      : is_nearest_(node.choice("mode", "bilinear|nearest") == 1),
        outside_(node.real("extrapolation_value", 0)) {}

  void reshape(ReshapeCall& call) override {
    set_bins(axis_list_input(call, 3));
    declare_with_images(call);
  }

  void run(RunCall& call) override {
    const Tensor& input = call.input(0);
    const Tensor& images = call.input(2);
    Tensor& output = call.output();
    const size_t bins = bins_.count();
    const size_t width = output.dim(3);
    const size_t region_size = output.shape().count(1);
    for (size_t region = 0; region < images.size(); ++region) {
      const size_t first = image_start(input, load_double(images.type(), images.raw(), region));
      const float* box = call.input(1).data<float>() + 4 * region;
      TapTable table(input.type(), input.shape().count(2), bins, is_nearest_ ? 1 : 4);
      std::vector<uint32_t> outside;
      for (size_t bin = 0; bin < bins; ++bin) {
        const AxisTaps axes[] = {taps(input, box, 0, bin / width),
                                 taps(input, box, 1, bin % width)};
        if (axes[0].count == 0 || axes[1].count == 0) {
          outside.push_back(bin);
        } else {
          table.set_sample(bin, 0, axes, 1);
        }
      }
      const size_t start = region * region_size;
      table.apply(input.dim(1), 1, input.raw() + first * sizeof(float),
                  output.raw() + start * sizeof(float), call.workspace());
      for (size_t plane = start; plane < start + region_size; plane += bins) {
        for (const uint32_t bin : outside) output.data<float>()[plane + bin] = outside_;
      }
    }
  }

 private:
  // There are none for a sample outside the image. float32 rounds here, which decides that.
  AxisTaps taps(const Tensor& input, const float* box, size_t axis, size_t index) const {
    AxisTaps result{static_cast<size_t>(input.shape()[2 + axis])};
    const auto last = static_cast<float>(result.length - 1);
    const auto steps = static_cast<float>(bins_[axis] - 1);
    const auto step = static_cast<float>(index);
    const float from = box[axis];
    const float to = box[axis + 2];
    float x = from * last + step * ((to - from) * last / steps);
    // Rounding must not take the last sample of a region that ends at the edge out of the image.
    if (step == steps) x = (steps == 0 ? (from + to) / 2 : to) * last;
    if (std::isnan(x) || x < 0 || x > last) return result;
    const double first = is_nearest_ ? std::round(double{x}) : std::floor(x);
    result.add(first, is_nearest_ ? 1 : 1 - (x - first));
    if (!is_nearest_) result.add(first + 1, x - first);
    return result;
  }

  bool is_nearest_;
  float outside_;
};

constexpr OpRow kRows[] = {
    {"MaxRoiPool", {1}, {2, 2}, kFloats, make<MaxRoiPool>, kHalfAsFloat},
    {"RoiAlign", {10}, {3, 3}, kFloats, make<RoiAlign>, kHalfAsFloat | kUnboundedTime},
    {"com.microsoft.CropAndResize",
     {1},
     {4, 4},
     kHalves | types(DType::Float32),
     make<CropAndResize>,
     kHalfAsFloat},
};

}  // namespace

OpRows roi_ops() { return kRows; }

}  // namespace onnxlet
