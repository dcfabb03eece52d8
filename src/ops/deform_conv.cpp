// DeformConv: the input is sampled into columns, which the weights then multiply.
#include <algorithm>
#include <cmath>

#include "kernels/gemm.h"
#include "kernels/strided_copy.h"
#include "ops/filter_table.h"
#include "ops/window.h"

namespace onnxlet {
namespace {

// The outputs whose columns are held at one time.
constexpr size_t kPointsAtOnce = 128;

class DeformConv final : public Op {
 public:
  explicit DeformConv(NodeReader& node)
      : attributes_(node, WindowAttributes::kKernelShape | WindowAttributes::kDilations),
        groups_(node.integer("group", 1)),
        offset_groups_(node.integer("offset_group", 1)) {
    require(groups_ > 0 && offset_groups_ > 0,
            "group is {} and offset_group is {}, but both must be positive", groups_,
            offset_groups_);
  }

  void reshape(ReshapeCall& call) override {
    call.require_same_type(0, 1);
    const Shape& input = call.shape(0);
    const Shape& weights = call.shape(1);
    window_ = attributes_.on(spatial_dims(input, false), spatial_dims(weights, false));
    require(checked_mul(weights[1], groups_) == input[1] && weights[0] % groups_ == 0 &&
                input[1] % offset_groups_ == 0,
            "weights of shape {} do not fit {} channels in {} groups and {} offset groups", weights,
            input[1], groups_, offset_groups_);
    const int64_t samples = checked_mul(offset_groups_, window_.kernel_size());
    call.require_shape(
        2, windowed_shape(window_, input[0], checked_mul(samples, window_.rank), false));
    if (call.has(3)) call.require_shape(3, {weights[0]});
    if (call.has(4)) call.require_shape(4, windowed_shape(window_, input[0], samples, false));
    call.declare(0, call.type(0), windowed_shape(window_, input[0], weights[0], false));
  }

  void run(RunCall& call) override {
    Tensor& output = call.output();
    const size_t points = window_.output_size();
    const size_t filters = output.dim(1);
    const float zero = 0;
    for (size_t row = 0; row < output.size() / points; ++row) {
      const float* bias = call.has(3) ? call.input(3).data<float>() + row % filters : &zero;
      fill_elements(sizeof(float), bias, output.data<float>() + row * points, points);
    }
    if (call.input(0).size() == 0) return;
    const size_t depth = call.shape(1).count(1);
    const size_t rows = filters / static_cast<size_t>(groups_);
    const Buffer packed =
        call.workspace().borrow(packed_size(depth, kPointsAtOnce) * sizeof(float));
    for (size_t image = 0; image < output.dim(0); ++image) {
      for (size_t first = 0; first < points; first += kPointsAtOnce) {
        const size_t count = std::min(kPointsAtOnce, points - first);
        const Tensor columns = sample(call, image, first, count);
        for (size_t group = 0; group < groups_; ++group) {
          const StridedMatrix b{columns.data<float>() + group * depth * count, depth, count, count};
          float* c = output.data<float>() + (image * filters + group * rows) * points + first;
          gemm(rows, {call.input(1).data<float>() + group * rows * depth, depth},
               pack_panels(b, packed.data<float>()), {c, points}, {.residual = {c, points}},
               call.workspace());
        }
      }
    }
  }

 private:
  // [channels, taps of the kernel, count], for the outputs from `first` on.
  Tensor sample(const RunCall& call, size_t image, size_t first, size_t count) const {
    const Tensor& input = call.input(0);
    const size_t kernel = window_.kernel_size();
    const size_t points = window_.output_size();
    const size_t plane = window_.input_size();
    const size_t rank = window_.rank;
    const auto groups = static_cast<size_t>(offset_groups_);
    const size_t channels = input.dim(1) / groups;
    const float* offsets = call.input(2).data<float>();
    const float* mask = call.has(4) ? call.input(4).data<float>() : nullptr;
    Tensor columns = call.temporary(DType::Float32, {input.shape()[1], static_cast<int64_t>(kernel),
                                                     static_cast<int64_t>(count)});
    FilterTable table(DType::Float32, plane, kernel * count, 1 << rank);
    AxisTaps axes[kMaxRank];
    for (size_t group = 0; group < groups; ++group) {
      for (size_t entry = 0; entry < kernel * count; ++entry) {
        const size_t point = first + entry % count;
        const size_t row = (image * groups + group) * kernel + entry / count;
        auto taps = static_cast<int32_t>(entry / count);
        auto outputs = static_cast<int32_t>(point);
        for (size_t i = rank; i-- > 0;) {
          const WindowAxis& axis = window_.axes[i];
          const double x = axis.position(outputs % axis.output, taps % axis.kernel) +
                           double{offsets[(row * rank + i) * points + point]};
          const double left = std::floor(x);
          axes[i].length = axis.input;
          axes[i].count = 0;
          axes[i].add(left, 1 - (x - left));
          axes[i].add(left + 1, x - left);
          outputs /= axis.output;
          taps /= axis.kernel;
        }
        table.set_sample(entry, 0, {axes, rank}, mask ? mask[row * points + point] : 1);
      }
      resample(channels, {}, table.filter(), 1,
               input.data<float>() + (image * groups + group) * channels * plane,
               columns.data<float>() + group * channels * kernel * count, call.workspace());
    }
    return columns;
  }

  WindowAttributes attributes_;
  int64_t groups_;
  int64_t offset_groups_;
  Window window_;
};

constexpr OpRow kRows[] = {
    {"DeformConv", {19}, {3, 5}, kFloats, make<DeformConv>, kHalfAsFloat | kDoubleAsFloat},
};

}  // namespace

OpRows deform_conv_ops() { return kRows; }

}  // namespace onnxlet
