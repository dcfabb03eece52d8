// Conv, ConvTranspose and FusedConv on the CPU.
#include <algorithm>

#include "kernels/conv/convolution.h"
#include "kernels/movement/strided_copy.h"
#include "ops/image/conv_bands.h"
#include "ops/image/conv_description.h"
#include "ops/image/conv_transpose.h"
#include "ops/linear/run_product.h"

namespace onnxlet {
namespace {

// [N, rows, columns] to [N, columns, rows].
void swap_axes(const RunCall& call, size_t rows, const Tensor& source, Tensor& target) {
  const int64_t batch = source.shape()[0];
  const Shape shape{batch, static_cast<int64_t>(rows),
                    static_cast<int64_t>(source.shape().count(1) / rows)};
  StridedCopy::transpose(size_of(source.type()), shape, Shape{0, 2, 1})(source.raw(), target.raw(),
                                                                        call.workspace());
}

// Each element so many times in a row.
Tensor repeated(const RunCall& call, const Tensor& x, size_t times) {
  if (times == 1) return x;
  const Shape shape{static_cast<int64_t>(x.size()), static_cast<int64_t>(times)};
  Tensor result = call.temporary(x.type(), shape);
  StridedCopy(sizeof(float), shape, {1, 0}, shape.strides())(x.raw(), result.raw(),
                                                             call.workspace());
  return result;
}

class Conv final : public ConvDescription {
 public:
  Conv(NodeReader& node, Kind kind) : ConvDescription(node, kind) {
    const Tensor* weights = node.constant(1);
    if (!weights || !can_pack(*weights)) return;
    const std::string key = format("filter {} {} {} {}", is_transposed_, groups_,
                                   is_transposed_ ? attributes_.strides() : Shape(),
                                   is_transposed_ ? attributes_.dilations() : Shape());
    packed_ = node.pack<PhasedFilter>(1, key, [&](const Tensor& given) { return pack(given); });
  }

  void reshape(ReshapeCall& call) override {
    ConvDescription::reshape(call);
    if (window_.kernel_size() == 1 && groups_ == 1) call.allow_in_place(FusedTail::kResidual);
    takes_parts_ = packed_ && !call.parts(0).empty() && repeats_of(call.shape(1)) == 1;
    if (takes_parts_ && may_overwrite_part(window_)) call.allow_in_place(0);
  }

  void run(RunCall& call) override {
    Tensor x = takes_parts_ ? call.value(0).header() : call.input(0);
    if (planar_input_ && inputs_ > 1 && window_.input_size() > 1) {
      x = call.temporary(x.type(), x.shape());
      swap_axes(call, static_cast<size_t>(inputs_), call.input(0), x);
    }
    run_product(call, tail_, [&](Tensor& y, const float* residual, Activation activation) {
      if (channels_last_ || outputs_ == 1 || window_.output_size() == 1) {
        convolve_channels_last(call, x, y, residual, activation);
        return;
      }
      Tensor interleaved = call.temporary(y.type(), y.shape());
      Tensor addend;
      if (residual) {
        addend = call.temporary(y.type(), y.shape());
        swap_axes(call, static_cast<size_t>(outputs_),
                  call.input(FusedTail::kResidual).reshaped(y.shape()), addend);
      }
      convolve_channels_last(call, x, interleaved, residual ? addend.data<float>() : nullptr,
                             activation);
      swap_axes(call, window_.output_size(), interleaved, y);
    });
  }

  const char* kernel() const override { return method_; }

 private:
  // Weights that do not pass are left for `reshape` to refuse, or for the plain loops.
  bool can_pack(const Tensor& weights) const {
    const size_t axes = weights.rank() - 2;
    const auto fits = [&](const Shape& list) { return list.empty() || list.size() == axes; };
    return is_in(weights.type(), kHalves | types(DType::Float32)) && weights.rank() > 2 &&
           axes <= kFilterAxes && weights.size() > 0 && weights.shape()[0] % groups_ == 0 &&
           fits(attributes_.strides()) && fits(attributes_.dilations());
  }

  // Groups that have one input and several outputs become depthwise if each input is repeated so
  // many times.
  size_t repeats_of(const Shape& weights) const {
    const int64_t first = weights[0] / groups_;
    const auto [inputs, outputs] =
        is_transposed_ ? std::pair(first, weights[1]) : std::pair(weights[1], first);
    return groups_ > 1 && inputs == 1 ? static_cast<size_t>(outputs) : 1;
  }

  PhasedFilter pack(const Tensor& given) const {
    const Tensor weights = converted(given, DType::Float32);
    const auto groups = static_cast<size_t>(groups_);
    const size_t taps = weights.shape().count(2);
    FilterShape shape{groups, weights.dim(1), weights.dim(0) / groups};
    StridedFilter source{weights.data<float>(), weights.size() / groups, taps,
                         weights.dim(1) * taps};
    if (is_transposed_) {
      std::swap(shape.inputs, shape.outputs);
      std::swap(source.input_stride, source.output_stride);
    }
    if (repeats_of(given.shape()) > 1) {
      shape = {groups * shape.outputs, 1, 1};
      source.group_stride = taps;
    }
    WindowAxis axes[kFilterAxes];
    const size_t rank = weights.rank() - 2;
    for (size_t i = 0; i < rank; ++i) {
      const auto entry = [&](const Shape& list) {
        return list.empty() ? 1 : static_cast<int32_t>(list[i]);
      };
      const size_t axis = kFilterAxes - rank + i;
      axes[axis].kernel = static_cast<int32_t>(weights.shape()[2 + i]);
      axes[axis].stride = entry(attributes_.strides());
      axes[axis].dilation = entry(attributes_.dilations());
      shape.kernel[axis] = axes[axis].kernel;
      source.tap_strides[axis] = static_cast<ptrdiff_t>(weights.shape().count(3 + i));
    }
    return {shape, source, is_transposed_ ? axes : nullptr};
  }

  void convolve_channels_last(RunCall& call, const Tensor& x, Tensor& y, const float* residual,
                              Activation activation) {
    if (!packed_ && !can_pack(call.input(1))) {
      convolve_plainly(call, x, y, residual);
      if (activation.kind != Activation::Kind::None) {
        activate(activation, y.data<float>(), y.data<float>(), y.size());
      }
      return;
    }
    const Tensor source = repeated(call, x, repeats_of(call.shape(1)));
    Convolution whole{nullptr,
                      x.dim(0),
                      {window_.depth(), window_.height(), window_.width()},
                      source.data<float>(),
                      y.data<float>(),
                      {0, 0, 0, static_cast<size_t>(outputs_)},
                      call.has(2) ? call.input(2).data<float>() : nullptr,
                      residual,
                      activation};
    for (size_t i = kFilterAxes; i-- > 0;)
      whole.steps[i] = whole.steps[i + 1] * whole.axes[i].output;
    if (takes_parts_) {
      // A later input of the same shape may be in one piece.
      method_ = convolve_in_bands(*packed_, whole, x.has_data() ? std::span(&x, 1) : call.parts(0),
                                  call.workspace());
      return;
    }
    method_ = packed_ ? packed_->convolve(whole, call.workspace())
                      : pack(call.input(1)).convolve(whole, call.workspace());
  }

  // The place that a tap pairs with one on the side that the window slides over; -1 in the padding.
  int64_t partner(size_t place, size_t tap) const {
    int64_t result = 0;
    int64_t step = 1;
    for (size_t i = window_.rank; i-- > 0;) {
      const WindowAxis& axis = window_.axes[i];
      const int32_t own = is_transposed_ ? axis.input : axis.output;
      const int32_t other = is_transposed_ ? axis.output : axis.input;
      const int32_t position =
          axis.position(static_cast<int32_t>(place % own), static_cast<int32_t>(tap % axis.kernel));
      if (position < 0 || position >= other) return -1;
      result += position * step;
      step *= other;
      place /= own;
      tap /= axis.kernel;
    }
    return result;
  }

  // In float64, for that type, more than three axes, or no input channels.
  void convolve_plainly(RunCall& call, const Tensor& x, Tensor& y, const float* residual) {
    method_ = "plain";
    const Tensor wide_x = call.converted(x, DType::Float64);
    const Tensor weights = call.converted(call.input(1), DType::Float64);
    const std::vector<double> bias =
        call.has(2) ? to_doubles(call.input(2)) : std::vector<double>();
    Tensor wide_y = call.temporary(DType::Float64, y.shape());
    double* sums = wide_y.data<double>();
    const auto inputs = static_cast<size_t>(inputs_);
    const auto outputs = static_cast<size_t>(outputs_);
    for (size_t i = 0; i < y.size(); ++i) {
      sums[i] = (bias.empty() ? 0 : bias[i % outputs]) + (residual ? residual[i] : 0);
    }
    const size_t taps = window_.kernel_size();
    const size_t places = is_transposed_ ? window_.input_size() : window_.output_size();
    // The weights are [own channel, other channel of its group, tap].
    const size_t owns = weights.dim(0);
    const size_t others = weights.dim(1);
    for (size_t i = 0; weights.size() > 0 && i < x.dim(0) * places; ++i) {
      for (size_t tap = 0; tap < taps; ++tap) {
        const int64_t found = partner(i % places, tap);
        if (found < 0) continue;
        const size_t paired =
            i / places * (is_transposed_ ? window_.output_size() : window_.input_size()) +
            static_cast<size_t>(found);
        const double* source = wide_x.data<double>() + (is_transposed_ ? i : paired) * inputs;
        double* target = sums + (is_transposed_ ? paired : i) * outputs;
        const double* filter = weights.data<double>() + tap;
        for (size_t own = 0; own < owns; ++own) {
          const size_t first = own / (owns / static_cast<size_t>(groups_)) * others;
          for (size_t other = first; other < first + others; ++other) {
            target[is_transposed_ ? other : own] += source[is_transposed_ ? own : other] *
                                                    filter[(own * others + other - first) * taps];
          }
        }
      }
    }
    convert_elements(DType::Float64, sums, y.type(), y.raw(), y.size());
  }

  std::shared_ptr<const PhasedFilter> packed_;
  bool takes_parts_ = false;
  const char* method_ = "";
};

using enum Conv::Kind;

constexpr Traits kStandard = kHalfAsFloat | kWidens | kWantsChannelsLast;
constexpr Traits kOurs = kHalfAsFloat | kWantsChannelsLast | kExtendsStandard;

constexpr OpRow kRows[] = {
    {"Conv", {1}, {2, 3}, kFloats, make<Conv, Plain>, kStandard},
    {"ConvTranspose", {1}, {2, 3}, kFloats, make<Conv, Transposed>, kStandard},
    {"com.microsoft.FusedConv",
     {1},
     {2, 4},
     kHalves | types(DType::Float32),
     make<Conv, Microsoft>,
     kHalfAsFloat | kWidens},
    {"onnxlet.Conv", {1}, {2, 4}, kFloats, make<Conv, Plain>, kOurs},
    {"onnxlet.ConvTranspose", {1}, {2, 4}, kFloats, make<Conv, Transposed>, kOurs},
};

}  // namespace

OpRows conv_ops() { return kRows; }

}  // namespace onnxlet
