// Resize, and Upsample, which it replaced.
#include <algorithm>
#include <cmath>

#include "kernels/movement/gather.h"
#include "kernels/movement/strided_copy.h"
#include "ops/image/tap_table.h"
#include "ops/movement/indices.h"
#include "ops/movement/picking_op.h"

namespace onnxlet {
namespace {

enum class Mode : uint8_t { Nearest, Linear, Cubic };
// The last is that of the opsets before 11: up where an axis shrinks, and otherwise down.
enum class Nearest : uint8_t { RoundPreferFloor, RoundPreferCeil, Floor, Ceil, ByScale };
enum class Policy : uint8_t { Stretch, NotLarger, NotSmaller };
enum class Coordinates : uint8_t {
  HalfPixel,
  HalfPixelSymmetric,
  PytorchHalfPixel,
  AlignCorners,
  Asymmetric,
  TfHalfPixelForNn,
  TfCropAndResize,
};

struct Axis {
  double input = 1;
  double output = 1;
  // The scale is their quotient. Keeping them apart keeps a coordinate that falls on a tie exact.
  double numerator = 1;
  double denominator = 1;
  double roi_start = 0;
  double roi_end = 1;

  double scale() const { return numerator / denominator; }
  double unrounded_output() const { return input * numerator / denominator; }
  // Whether the scale may stand for a number that float32 cannot hold, such as 0.7 or a third.
  bool is_rounded() const { return numerator * 256 != std::floor(numerator * 256); }
  bool changes() const {
    return numerator != denominator || input != output || roi_start != 0 || roi_end != 1;
  }
};

std::vector<double> reals_input(ReshapeCall& call, size_t index) {
  call.require_type(index, kFloats);
  return to_doubles(call.input(index));
}

class Resize final : public PickingOp {
 public:
  explicit Resize(NodeReader& node) : is_upsample_(node.node().is("Upsample")) {
    const int opset = node.opset();
    is_old_ = is_upsample_ || opset < 11;
    if (is_old_) {
      read_old_form(node);
      return;
    }
    mode_ = node.choice<Mode>("mode", "nearest|linear|cubic");
    nearest_ =
        node.choice<Nearest>("nearest_mode", "round_prefer_floor|round_prefer_ceil|floor|ceil");
    coordinates_ = node.choice<Coordinates>(
        "coordinate_transformation_mode",
        "half_pixel|half_pixel_symmetric|pytorch_half_pixel|align_corners|asymmetric|"
        "tf_half_pixel_for_nn|tf_crop_and_resize");
    cubic_a_ = node.real("cubic_coeff_a", -0.75F);
    excludes_outside_ = node.flag("exclude_outside");
    extrapolation_ = node.real("extrapolation_value", 0);
    if (opset < 18) return;
    antialiases_ = node.flag("antialias");
    named_axes_ = Shape(node.integers("axes"));
    policy_ = node.choice<Policy>("keep_aspect_ratio_policy", "stretch|not_larger|not_smaller");
  }

  void reshape(ReshapeCall& call) override {
    if (mode_ != Mode::Nearest) call.require_type(0, kNumbers);
    Shape shape = call.shape(0);
    const size_t rank = shape.size();
    for (size_t i = 0; i < rank; ++i) {
      axes_[i] = {static_cast<double>(shape[i]), static_cast<double>(shape[i])};
    }
    const Shape named = axes_or_first(named_axes_, rank, rank);
    const bool has_sizes = is_given(call, 3);
    if (!is_old_ && rank > 0) {
      require(has_sizes != is_given(call, 2), "exactly one of scales and sizes must be given");
    }
    if (has_sizes) {
      take_sizes(axis_list_input(call, 3), named);
    } else {
      if (call.has(is_old_ ? 1 : 2)) scales_ = reals_input(call, is_old_ ? 1 : 2);
      take_scales(named);
      copy_axes_that_stay({axes_, rank});
    }
    if (coordinates_ == Coordinates::TfCropAndResize && is_given(call, 1)) {
      take_roi(reals_input(call, 1), named);
    }

    bool changes = false;
    for (size_t i = 0; i < rank; ++i) {
      if (axes_[i].output > kMaxElements) {
        fail(Code::Limit, "a length of {} is past the limit of {}", axes_[i].output, kMaxElements);
      }
      shape[i] = static_cast<int64_t>(axes_[i].output);
      changes |= axes_[i].changes();
    }
    call.declare(0, call.type(0), shape);
    if (!changes) call.declare_view(shape);
    forget_picks();
    filters_.clear();
  }

  void run(RunCall& call) override {
    Tensor& output = call.output();
    const DType type = output.type();
    uint64_t filler[2] = {};
    if (coordinates_ == Coordinates::TfCropAndResize && is_in(type, kNumbers | kBool)) {
      Tensor value = Tensor::scalar(extrapolation_);
      Tensor element = call.temporary(type, {});
      store_interpolated(value, element);
      filler[0] = load_bits(type, element.raw(), 0);
    }
    if (mode_ == Mode::Nearest) {
      gather(call, filler);
      return;
    }
    interpolate(call);
    if (coordinates_ == Coordinates::TfCropAndResize) extrapolate(output, filler);
  }

 private:
  void read_old_form(NodeReader& node) {
    const int mode =
        node.choice("mode", is_upsample_ ? "nearest|linear|bilinear" : "nearest|linear");
    mode_ = mode == 0 ? Mode::Nearest : Mode::Linear;
    if (node.opset() < 7) {
      scales_ = {1, 1, node.real("height_scale"), node.real("width_scale")};
    } else if (node.opset() < 9) {
      for (const float scale : node.reals("scales")) scales_.push_back(scale);
    }
  }

  void take_scales(const Shape& named) {
    require(scales_.size() == named.size(), "scales has {} entries, but must have {}",
            scales_.size(), named.size());
    for (size_t i = 0; i < named.size(); ++i) {
      Axis& axis = axes_[named[i]];
      const double scale = axis.numerator = scales_[i];
      require(std::isfinite(scale) && (is_upsample_ ? scale >= 1 : scale > 0),
              "a scale is {}, but must be {}", scale, is_upsample_ ? "at least 1" : "positive");
      // In float32, 0.7 is a little less than that. Rounding the product alike makes 10 give 7.
      const double product = axis.input * scale;
      axis.output = std::floor(axis.is_rounded() ? static_cast<float>(product) : product);
    }
  }

  // PyTorch copies an axis that keeps its length in linear and antialiased interpolation, and never
  // in plain cubic interpolation. Otherwise onnxruntime decides, which copies if all axes do.
  void copy_axes_that_stay(std::span<Axis> axes) const {
    if (mode_ == Mode::Cubic && !antialiases_) return;
    bool all_stay = true;
    for (const Axis& axis : axes) all_stay &= axis.output == axis.input;
    if (!all_stay && (mode_ == Mode::Nearest || coordinates_ == Coordinates::Asymmetric)) return;
    for (Axis& axis : axes) {
      if (axis.output == axis.input) axis.numerator = 1;
    }
  }

  void take_sizes(const Shape& sizes, const Shape& named) {
    require(sizes.size() == named.size(), "sizes is {}, but must have {} entries", sizes,
            named.size());
    Axis chosen;
    for (size_t i = 0; i < named.size(); ++i) {
      Axis& axis = axes_[named[i]];
      require(sizes[i] >= 0 && (axis.input > 0 || sizes[i] == 0),
              "an axis of length {} cannot be resized to {}", axis.input, sizes[i]);
      axis.output = static_cast<double>(sizes[i]);
      if (axis.input > 0) {
        axis.numerator = axis.output;
        axis.denominator = axis.input;
      }
      if (i == 0 || (axis.scale() < chosen.scale()) == (policy_ == Policy::NotLarger))
        chosen = axis;
    }
    for (size_t i = 0; i < named.size() && policy_ != Policy::Stretch; ++i) {
      Axis& axis = axes_[named[i]];
      axis.numerator = chosen.numerator;
      axis.denominator = chosen.denominator;
      axis.output = std::floor(axis.unrounded_output() + 0.5);
    }
  }

  void take_roi(const std::vector<double>& roi, const Shape& named) {
    require(roi.size() == 2 * named.size(), "roi has {} entries, but must have {}", roi.size(),
            2 * named.size());
    for (size_t i = 0; i < named.size(); ++i) {
      axes_[named[i]].roi_start = roi[i];
      axes_[named[i]].roi_end = roi[named.size() + i];
    }
  }

  double unscaled(const Axis& axis, double x) const {
    const double quotient = x * axis.denominator / axis.numerator;
    // As with the output's length: 1 over the float32 nearest a third is meant to be 3.
    return mode_ == Mode::Nearest && axis.is_rounded() ? static_cast<float>(quotient) : quotient;
  }

  // Where in the input an output lies.
  double coordinate(const Axis& axis, double x) const {
    const double last = axis.input - 1;
    switch (coordinates_) {
      case Coordinates::HalfPixel: return unscaled(axis, x + 0.5) - 0.5;
      case Coordinates::HalfPixelSymmetric:
        return axis.input / 2 * (1 - axis.output / axis.unrounded_output()) +
               unscaled(axis, x + 0.5) - 0.5;
      case Coordinates::PytorchHalfPixel:
        return axis.output > 1 ? unscaled(axis, x + 0.5) - 0.5 : 0;
      case Coordinates::AlignCorners: return axis.output > 1 ? x * last / (axis.output - 1) : 0;
      case Coordinates::Asymmetric: return unscaled(axis, x);
      case Coordinates::TfHalfPixelForNn: return unscaled(axis, x + 0.5);
      case Coordinates::TfCropAndResize: break;
    }
    if (axis.output == 1) return (axis.roi_start + axis.roi_end) * last / 2;
    return axis.roi_start * last + x * (axis.roi_end - axis.roi_start) * last / (axis.output - 1);
  }

  bool is_outside(const Axis& axis, double x) const {
    return coordinates_ == Coordinates::TfCropAndResize && !(x >= 0 && x <= axis.input - 1);
  }

  int32_t pick(size_t index, int32_t place) const override {
    const Axis& axis = axes_[index];
    if (!axis.changes()) return place;
    double x = coordinate(axis, place);
    if (is_outside(axis, x)) return kPickFiller;
    if (nearest_ == Nearest::RoundPreferFloor) x -= 0.5;
    if (nearest_ == Nearest::RoundPreferCeil) x += 0.5;
    const bool rounds_up = nearest_ == Nearest::RoundPreferFloor || nearest_ == Nearest::Ceil ||
                           (nearest_ == Nearest::ByScale && axis.scale() < 1);
    return static_cast<int32_t>(
        std::clamp(rounds_up ? std::ceil(x) : std::floor(x), 0.0, axis.input - 1));
  }

  FilterTable make_filter(const Axis& axis, DType type) const {
    const auto inputs = static_cast<size_t>(axis.input);
    if (!axis.changes()) return FilterTable(inputs);
    const double squeeze = antialiases_ ? std::min(axis.scale(), 1.0) : 1;
    const double radius = std::ceil((mode_ == Mode::Cubic ? 2 : 1) / squeeze);
    FilterTable table(type, inputs, static_cast<size_t>(axis.output), 2 * radius);
    const size_t taps = table.filter().taps;
    for (size_t output = 0; output < table.filter().outputs; ++output) {
      const double x = coordinate(axis, static_cast<double>(output));
      if (is_outside(axis, x)) continue;
      const double first = std::floor(x) + 1 - radius;
      const auto weight = [&](double place) {
        if (excludes_outside_ && (place < 0 || place >= axis.input)) return 0.0;
        const double distance = std::abs(place - x) * squeeze;
        return mode_ == Mode::Cubic ? cubic_weight(distance, cubic_a_)
                                    : std::max(1 - distance, 0.0);
      };
      double sum = 0;
      for (size_t tap = 0; tap < taps; ++tap) sum += weight(first + static_cast<double>(tap));
      for (size_t tap = 0; tap < taps; ++tap) {
        const double place = first + static_cast<double>(tap);
        table.set(output, tap, static_cast<size_t>(std::clamp(place, 0.0, axis.input - 1)),
                  sum == 0 ? 0 : weight(place) / sum);
      }
    }
    return table;
  }

  // One axis after the other, from the last. The kernel takes two neighbours in one pass.
  void interpolate(RunCall& call) {
    Tensor& output = call.output();
    const DType type = interpolation_type(output.type());
    while (filters_.size() < output.rank()) {
      filters_.push_back(make_filter(axes_[filters_.size()], type));
    }
    Tensor values = call.converted(call.input(0), type);
    size_t first_changed = 0;
    while (!axes_[first_changed].changes()) ++first_changed;
    for (size_t end = output.rank(); end > first_changed;) {
      const size_t last = --end;
      if (!axes_[last].changes()) continue;
      const bool takes_two = type == DType::Float32 && end > first_changed;
      if (takes_two) --end;
      Shape shape = values.shape();
      shape[last] = output.shape()[last];
      shape[end] = output.shape()[end];
      const bool is_final = end == first_changed && type == output.type();
      Tensor next = is_final ? output : call.temporary(type, shape);
      const size_t outer = shape.count(0, end);
      const size_t inner = shape.count(last + 1);
      if (takes_two) {
        resample(outer, filters_[end].filter(), filters_[last].filter(), inner,
                 values.data<float>(), next.data<float>(), call.workspace());
      } else {
        filters_[last].apply(outer, inner, values.raw(), next.raw(), call.workspace());
      }
      values = next;
    }
    if (type != output.type()) store_interpolated(values, output);
  }

  void extrapolate(Tensor& output, const void* filler) const {
    const size_t size = size_of(output.type());
    for (size_t i = 0; i < output.rank(); ++i) {
      const size_t length = output.dim(static_cast<int64_t>(i));
      const size_t inner = output.shape().count(i + 1);
      for (size_t place = 0; place < length; ++place) {
        if (!is_outside(axes_[i], coordinate(axes_[i], static_cast<double>(place)))) continue;
        for (size_t first = place * inner; first < output.size(); first += length * inner) {
          fill_elements(size, filler, output.raw() + first * size, inner);
        }
      }
    }
  }

  bool is_upsample_;
  bool is_old_;
  Mode mode_ = Mode::Nearest;
  Nearest nearest_ = Nearest::ByScale;
  Coordinates coordinates_ = Coordinates::Asymmetric;
  Policy policy_ = Policy::Stretch;
  bool excludes_outside_ = false;
  bool antialiases_ = false;
  double cubic_a_ = 0;
  double extrapolation_ = 0;
  Shape named_axes_;
  std::vector<double> scales_;

  Axis axes_[kMaxRank];
  std::vector<FilterTable> filters_;  // made at the first run: a shape alone does not need them
};

constexpr TypeSet kTypes = kAnyType & ~kPacked;

constexpr OpRow kRows[] = {
    {"Resize", {10, 10}, {2, 2}, kTypes, make<Resize>},
    {"Resize", {11}, {1, 4}, kTypes, make<Resize>},
    {"Upsample", {1, 8}, {1, 1}, kTypes, make<Resize>},
    {"Upsample", {9}, {2, 2}, kTypes, make<Resize>},
};

}  // namespace

OpRows resize_ops() { return kRows; }

}  // namespace onnxlet
