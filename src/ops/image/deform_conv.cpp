// DeformConv: the input is sampled into columns, which the weights then multiply.
#include <algorithm>
#include <cmath>
#include <cstring>

#include "kernels/movement/strided_copy.h"
#include "ops/elementwise/elementwise.h"
#include "ops/image/tap_table.h"
#include "ops/image/window.h"
#include "ops/linear/matmul.h"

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
    const int64_t filters = output.shape()[1];
    const size_t size = size_of(output.type());
    if (call.input(0).size() == 0) {
      std::memset(output.raw(), 0, output.bytes());
    } else {
      const auto depth = static_cast<int64_t>(call.shape(1).count(1));
      const Tensor weights = call.input(1).reshaped({groups_, filters / groups_, depth});
      for (size_t image = 0; image < output.dim(0); ++image) {
        std::byte* target = output.raw() + image * output.shape().count(1) * size;
        for (size_t first = 0; first < points; first += kPointsAtOnce) {
          const size_t count = std::min(kPointsAtOnce, points - first);
          const Shape piece{filters, static_cast<int64_t>(count)};
          const Tensor columns =
              sample(call, image, first, count).reshaped({groups_, depth, piece[1]});
          StridedCopy(size, piece, piece.strides(), {static_cast<int64_t>(points), 1})(
              matmul(call, weights, columns, false).raw(), target + first * size, call.workspace());
        }
      }
    }
    if (!call.has(3)) return;
    Shape by_filter = Shape::filled(output.rank() - 1, 1);
    by_filter[0] = filters;
    combine(call, BinaryKind::Add, output, call.input(3).reshaped(by_filter), output);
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
    const DType type = input.type();
    const size_t size = size_of(type);
    const std::byte* offsets = call.input(2).raw();
    const std::byte* mask = call.has(4) ? call.input(4).raw() : nullptr;
    Tensor columns = call.temporary(
        type, {input.shape()[1], static_cast<int64_t>(kernel), static_cast<int64_t>(count)});
    TapTable table(type, plane, kernel * count, 1 << rank);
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
                           load_double(type, offsets, (row * rank + i) * points + point);
          const double left = std::floor(x);
          axes[i].length = axis.input;
          axes[i].count = 0;
          axes[i].add(left, 1 - (x - left));
          axes[i].add(left + 1, x - left);
          outputs /= axis.output;
          taps /= axis.kernel;
        }
        table.set_sample(entry, 0, {axes, rank},
                         mask ? load_double(type, mask, row * points + point) : 1);
      }
      table.apply(channels, 1, input.raw() + (image * groups + group) * channels * plane * size,
                  columns.raw() + group * channels * kernel * count * size, call.workspace());
    }
    return columns;
  }

  WindowAttributes attributes_;
  int64_t groups_;
  int64_t offset_groups_;
  Window window_;
};

constexpr OpRow kRows[] = {
    {"DeformConv", {19}, {3, 5}, kFloats, make<DeformConv>, kHalfAsFloat | kUnboundedTime},
};

}  // namespace

OpRows deform_conv_ops() { return kRows; }

}  // namespace onnxlet
