#include "ops/image/resize_description.h"

#include <algorithm>
#include "ops/image/cubic.h"
#include "ops/image/interpolated.h"
#include "ops/movement/indices.h"

namespace onnxlet {
namespace {

std::vector<double> reals_input(ReshapeCall& call, size_t index) {
  call.require_type(index, kFloats);
  return to_doubles(call.input(index));
}

}  // namespace

void ResizeDescription::reshape(ReshapeCall& call) {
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
}

void ResizeDescription::infer(InferCall& call) const {
  const Dims input = call.dims(0);
  Dims dims = input ? unknown_dims(input->size()) : input;
  if (input && named_axes_.empty() && policy_ == Policy::Stretch) {
    const Tensor* scales = call.known(is_old_ ? 1 : 2);
    const bool has_scales =
        scales && scales->type() == DType::Float32 && scales->size() == input->size();
    const Shape sizes = call.sizes(3).value_or(Shape());
    for (size_t axis = 0; axis < input->size(); ++axis) {
      if (has_scales && scales->data<float>()[axis] == 1) (*dims)[axis] = (*input)[axis];
      if (sizes.size() == input->size()) (*dims)[axis] = sizes[axis];
    }
  }
  call.declare(0, call.type(0), dims);
}

ResizeDescription::ResizeDescription(NodeReader& node) : is_upsample_(node.node().is("Upsample")) {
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

double ResizeDescription::coordinate(const Axis& axis, double x) const {
  const double last = axis.input - 1;
  switch (coordinates_) {
    case Coordinates::HalfPixel: return unscaled(axis, x + 0.5) - 0.5;
    case Coordinates::HalfPixelSymmetric:
      return axis.input / 2 * (1 - axis.output / axis.unrounded_output()) +
             unscaled(axis, x + 0.5) - 0.5;
    case Coordinates::PytorchHalfPixel: return axis.output > 1 ? unscaled(axis, x + 0.5) - 0.5 : 0;
    case Coordinates::AlignCorners: return axis.output > 1 ? x * last / (axis.output - 1) : 0;
    case Coordinates::Asymmetric: return unscaled(axis, x);
    case Coordinates::TfHalfPixelForNn: return unscaled(axis, x + 0.5);
    case Coordinates::TfCropAndResize: break;
  }
  if (axis.output == 1) return (axis.roi_start + axis.roi_end) * last / 2;
  return axis.roi_start * last + x * (axis.roi_end - axis.roi_start) * last / (axis.output - 1);
}

bool ResizeDescription::is_outside(const Axis& axis, double x) const {
  return coordinates_ == Coordinates::TfCropAndResize && !(x >= 0 && x <= axis.input - 1);
}

uint64_t ResizeDescription::filler_bits(DType type) const {
  if (coordinates_ != Coordinates::TfCropAndResize || !is_in(type, kNumbers | kBool)) return 0;
  Tensor value = Tensor::scalar(extrapolation_);
  Tensor element(type, {});
  store_interpolated(value, element);
  return load_bits(type, element.raw(), 0);
}

int32_t ResizeDescription::pick(size_t index, int32_t place) const {
  const Axis& axis = axes_[index];
  if (!axis.changes()) return place;
  double x = coordinate(axis, place);
  if (is_outside(axis, x)) return kOutside;
  if (nearest_ == Nearest::RoundPreferFloor) x -= 0.5;
  if (nearest_ == Nearest::RoundPreferCeil) x += 0.5;
  const bool rounds_up = nearest_ == Nearest::RoundPreferFloor || nearest_ == Nearest::Ceil ||
                         (nearest_ == Nearest::ByScale && axis.scale() < 1);
  return static_cast<int32_t>(
      std::clamp(rounds_up ? std::ceil(x) : std::floor(x), 0.0, axis.input - 1));
}

double ResizeDescription::tap_count(const Axis& axis) const {
  return 2 * std::ceil((mode_ == Mode::Cubic ? 2 : 1) / squeeze(axis));
}

void ResizeDescription::visit_taps(const Axis& axis, size_t output, TapVisitor visit) const {
  const double x = coordinate(axis, static_cast<double>(output));
  if (is_outside(axis, x)) return;
  const auto taps = static_cast<size_t>(tap_count(axis));
  const double first = std::floor(x) + 1 - tap_count(axis) / 2;
  const auto weight = [&](double place) {
    if (excludes_outside_ && (place < 0 || place >= axis.input)) return 0.0;
    const double distance = std::abs(place - x) * squeeze(axis);
    return mode_ == Mode::Cubic ? cubic_weight(distance, cubic_a_) : std::max(1 - distance, 0.0);
  };
  double sum = 0;
  for (size_t tap = 0; tap < taps; ++tap) sum += weight(first + static_cast<double>(tap));
  for (size_t tap = 0; tap < taps; ++tap) {
    const double place = first + static_cast<double>(tap);
    visit(tap, static_cast<size_t>(std::clamp(place, 0.0, axis.input - 1)),
          sum == 0 ? 0 : weight(place) / sum);
  }
}

void ResizeDescription::read_old_form(NodeReader& node) {
  const int mode = node.choice("mode", is_upsample_ ? "nearest|linear|bilinear" : "nearest|linear");
  mode_ = mode == 0 ? Mode::Nearest : Mode::Linear;
  if (node.opset() < 7) {
    scales_ = {1, 1, node.real("height_scale"), node.real("width_scale")};
  } else if (node.opset() < 9) {
    for (const float scale : node.reals("scales")) scales_.push_back(scale);
  }
}

void ResizeDescription::take_scales(const Shape& named) {
  require(scales_.size() == named.size(), "scales has {} entries, but must have {}", scales_.size(),
          named.size());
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

void ResizeDescription::copy_axes_that_stay(std::span<Axis> axes) const {
  if (mode_ == Mode::Cubic && !antialiases_) return;
  bool all_stay = true;
  for (const Axis& axis : axes) all_stay &= axis.output == axis.input;
  if (!all_stay && (mode_ == Mode::Nearest || coordinates_ == Coordinates::Asymmetric)) return;
  for (Axis& axis : axes) {
    if (axis.output == axis.input) axis.numerator = 1;
  }
}

void ResizeDescription::take_sizes(const Shape& sizes, const Shape& named) {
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
    if (i == 0 || (axis.scale() < chosen.scale()) == (policy_ == Policy::NotLarger)) chosen = axis;
  }
  for (size_t i = 0; i < named.size() && policy_ != Policy::Stretch; ++i) {
    Axis& axis = axes_[named[i]];
    axis.numerator = chosen.numerator;
    axis.denominator = chosen.denominator;
    axis.output = std::floor(axis.unrounded_output() + 0.5);
  }
}

void ResizeDescription::take_roi(const std::vector<double>& roi, const Shape& named) {
  require(roi.size() == 2 * named.size(), "roi has {} entries, but must have {}", roi.size(),
          2 * named.size());
  for (size_t i = 0; i < named.size(); ++i) {
    axes_[named[i]].roi_start = roi[i];
    axes_[named[i]].roi_end = roi[named.size() + i];
  }
}

double ResizeDescription::unscaled(const Axis& axis, double x) const {
  const double quotient = x * axis.denominator / axis.numerator;
  // As with the output's length: 1 over the float32 nearest a third is meant to be 3.
  return mode_ == Mode::Nearest && axis.is_rounded() ? static_cast<float>(quotient) : quotient;
}

double ResizeDescription::squeeze(const Axis& axis) const {
  return antialiases_ ? std::min(axis.scale(), 1.0) : 1;
}

}  // namespace onnxlet
