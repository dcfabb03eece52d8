// MaxPool, AveragePool, LpPool, their global forms, and MaxUnpool.
// The pools take `$channels_last`. MaxPool's indices then lie as its values do, and still count
// places in [N, C, spatial...].
#include "kernels/image/pool.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "kernels/movement/gather.h"
#include "kernels/movement/strided_copy.h"
#include "ops/movement/indices.h"
#include "ops/op.h"
#include "ops/image/window.h"

namespace onnxlet {
namespace {

enum class Kind : uint8_t { Max, Average, Lp };

// What one window comes to, worked out tap by tap in float64.
struct Tally {
  double value = 0;
  int64_t taps = 0;
  int64_t place = -1;  // of the largest
};

class Pool : public Op {
 public:
  void run(RunCall& call) final {
    const Tensor& input = call.input(0);
    const bool has_indices = call.output_count() > 1;
    const bool is_usual = input.type() == DType::Float32 && window_.rank <= 2 && !is_column_major_;
    if (kind_ == Kind::Lp || input.type() == DType::Float64 || input.size() == 0 ||
        has_long_sum() || (has_indices && !is_usual)) {
      run_tap_by_tap(call);
      return;
    }
    if (has_indices) {
      max_pool_with_indices(window_, outer_, inner_, input.data<float>(),
                            call.output().data<float>(), call.output(1).data<int64_t>(),
                            call.workspace());
      return;
    }
    const Pooling mean = counts_padding_ ? Pooling::MeanWithPadding : Pooling::Mean;
    pool(kind_ == Kind::Max ? Pooling::Max : mean, input.type(), window_, outer_, inner_,
         input.raw(), call.output().raw(), call.workspace());
  }

 protected:
  Pool(NodeReader& node, Kind kind) : kind_(kind), channels_last_(node.flag("$channels_last")) {
    if (kind != Kind::Lp) return;
    p_ = node.opset() == 1 ? node.real("p", 2) : static_cast<double>(node.integer("p", 2));
    require(p_ > 0, "p is {}, but must be positive", p_);
  }

  void declare(ReshapeCall& call) {
    const Shape& input = call.shape(0);
    const int64_t channels = channel_count(input, channels_last_);
    const Shape shape = windowed_shape(window_, input[0], channels, channels_last_);
    call.declare(0, call.type(0), shape);
    call.declare(1, DType::Int64, shape);
    inner_ = channels_last_ ? static_cast<size_t>(channels) : 1;
    outer_ = input.count(0, channels_last_ ? 1 : 2);
  }

  Kind kind_;
  bool channels_last_;
  bool counts_padding_ = false;
  bool is_column_major_ = false;
  Window window_;

 private:
  // The kernel adds the taps along each axis in float32.
  bool has_long_sum() const {
    constexpr int32_t kMostTaps = 1 << 15;
    bool is_long = false;
    for (size_t i = 0; i < window_.rank; ++i) is_long |= window_.axes[i].kernel > kMostTaps;
    return is_long && kind_ == Kind::Average;
  }

  // Adds the taps along the axes from `axis` on. `place` counts over the axes before it.
  void visit(size_t axis, const int32_t* output, const double* plane, size_t place,
             Tally& tally) const {
    const WindowAxis& along = window_.axes[axis];
    const auto [first, end] = along.taps_inside(output[axis]);
    for (int32_t tap = first; tap < end; ++tap) {
      const size_t next = place * along.input + along.position(output[axis], tap);
      if (axis + 1 < window_.rank) {
        visit(axis + 1, output, plane, next, tally);
        continue;
      }
      const double x = plane[next * inner_];
      if (kind_ == Kind::Average) {
        tally.value += x;
      } else if (kind_ == Kind::Lp) {
        tally.value += p_ == 2 ? x * x : std::pow(std::abs(x), p_);
      } else if (tally.taps == 0 || (!(x <= tally.value) && !std::isnan(tally.value))) {
        tally.value = x;
        tally.place = static_cast<int64_t>(next);
      }
      ++tally.taps;
    }
  }

  double result(const Tally& tally, const int32_t* output, DType type) const {
    if (kind_ == Kind::Lp) return p_ == 2 ? std::sqrt(tally.value) : std::pow(tally.value, 1 / p_);
    if (kind_ == Kind::Max) {
      if (tally.taps > 0) return tally.value;
      return type == DType::Uint8 ? 0 : type == DType::Int8 ? INT8_MIN : -INFINITY;
    }
    int64_t count = counts_padding_ ? 1 : std::max<int64_t>(tally.taps, 1);
    for (size_t i = 0; counts_padding_ && i < window_.rank; ++i) {
      count *= taps_with_padding(window_.axes[i], output[i]);
    }
    return tally.value / static_cast<double>(count);
  }

  int64_t column_major(int64_t place) const {
    int64_t reversed = 0;
    for (size_t i = window_.rank; i-- > 0; place /= window_.axes[i].input) {
      reversed = reversed * window_.axes[i].input + place % window_.axes[i].input;
    }
    return reversed;
  }

  void run_tap_by_tap(RunCall& call) const {
    const Tensor input = call.converted(call.input(0), DType::Float64);
    Tensor& values = call.output();
    int64_t* indices = call.output_count() > 1 ? call.output(1).data<int64_t>() : nullptr;
    const size_t inputs = window_.input_size();
    const size_t outputs = window_.output_size();
    int32_t output[kMaxRank] = {};
    for (size_t plane = 0; plane < outer_ * inner_; ++plane) {
      const size_t image = plane / inner_ * inner_;
      const double* source = input.data<double>() + image * inputs + plane % inner_;
      for (size_t i = 0, to = image * outputs + plane % inner_; i < outputs; ++i, to += inner_) {
        Tally tally;
        if (inputs > 0) visit(0, output, source, 0, tally);
        store_double(values.type(), values.raw(), to, result(tally, output, values.type()));
        if (indices && tally.taps > 0) {
          if (is_column_major_) tally.place = column_major(tally.place);
          tally.place += static_cast<int64_t>(plane * inputs);
        }
        if (indices) indices[to] = tally.place;
        for (size_t axis = window_.rank; axis-- > 0; output[axis] = 0) {
          if (++output[axis] < window_.axes[axis].output) break;
        }
      }
    }
  }

  double p_ = 2;
  size_t outer_ = 0;
  size_t inner_ = 0;
};

class SlidingPool final : public Pool {
 public:
  SlidingPool(NodeReader& node, Kind kind)
      : Pool(node, kind), attributes_(node, attributes_at(kind, node.opset())) {
    require(node.has("kernel_shape"), "attribute \"{}\" is missing", "kernel_shape");
    counts_padding_ = kind == Kind::Average && node.opset() >= 7 && node.flag("count_include_pad");
    is_column_major_ = kind == Kind::Max && node.opset() >= 8 && node.flag("storage_order");
  }

  void reshape(ReshapeCall& call) override {
    window_ = attributes_.on(spatial_dims(call.shape(0), channels_last_));
    declare(call);
  }

 private:
  static unsigned attributes_at(Kind kind, int opset) {
    unsigned has = WindowAttributes::kAutoPad | WindowAttributes::kKernelShape |
                   WindowAttributes::kMayOverhang;
    if (opset >= (kind == Kind::Lp ? 18 : 10)) has |= WindowAttributes::kCeilMode;
    if (opset >= (kind == Kind::Lp ? 18 : kind == Kind::Max ? 10 : 19)) {
      has |= WindowAttributes::kDilations;
    }
    return has;
  }

  WindowAttributes attributes_;
};

class GlobalPool final : public Pool {
 public:
  GlobalPool(NodeReader& node, Kind kind) : Pool(node, kind) {}

  void reshape(ReshapeCall& call) override {
    const Shape dims = spatial_dims(call.shape(0), channels_last_);
    window_.rank = dims.size();
    for (size_t i = 0; i < dims.size(); ++i) window_.axes[i] = whole(dims.count(i, i + 1));
    declare(call);
    // A small plane takes one pass. A large one takes one for each axis, which keeps sums short.
    if (dims.count() > (channels_last_ ? 256 : 4096)) return;
    window_.rank = 1;
    window_.axes[0] = whole(dims.count());
  }

 private:
  static WindowAxis whole(size_t length) {
    return {.input = static_cast<int32_t>(length), .kernel = static_cast<int32_t>(length)};
  }
};

class MaxUnpool final : public Op {
 public:
  explicit MaxUnpool(NodeReader& node) : attributes_(node, WindowAttributes::kKernelShape) {}

  void reshape(ReshapeCall& call) override {
    frame_ = call.shape(0);
    call.require_type(1, kIndexTypes);
    call.require_shape(1, frame_);
    // The geometry of the pool that is undone: a window that fits any input gives its settings.
    const Shape dims = spatial_dims(frame_, false);
    require(attributes_.kernel_shape().size() == dims.size(),
            "kernel_shape is {}, but the input has {} spatial axes", attributes_.kernel_shape(),
            dims.size());
    window_ = attributes_.on(attributes_.kernel_shape());
    for (size_t i = 0; i < dims.size(); ++i) {
      const WindowAxis& axis = window_.axes[i];
      frame_[2 + i] = (dims[i] - 1) * axis.stride + axis.kernel;
      if (!call.has(2)) frame_[2 + i] -= int64_t{axis.pad_begin} + axis.pad_end;
    }
    const Shape shape = call.has(2) ? axis_list_input(call, 2) : frame_;
    require(shape.size() == frame_.size() && shape.slice(0, 2) == frame_.slice(0, 2),
            "output_shape {} does not fit an input of shape {}", shape, call.shape(0));
    call.declare(0, call.type(0), shape);
    for (size_t i = 2; i < shape.size(); ++i)
      frame_[i] = std::clamp<int64_t>(frame_[i], 0, shape[i]);
  }

  // The standard's own case has the indices count places in the frame that the windows cover, which
  // output_shape then pads. All others count places in the whole output, as in onnxruntime.
  void run(RunCall& call) override {
    Tensor& output = call.output();
    const Tensor places = tuple_places(call, call.input(1), {static_cast<int64_t>(output.size())});
    const Picks picks = places.elements<int32_t>();
    const auto frame_size = static_cast<int32_t>(frame_.count());
    bool is_framed = frame_size != output.size();
    for (const int32_t place : picks) is_framed &= place < frame_size;
    is_framed = is_framed && lie_in_their_windows(picks, call.shape(0), frame_) &&
                !lie_in_their_windows(picks, call.shape(0), output.shape());
    Tensor target = is_framed ? call.temporary(output.type(), frame_) : output;
    const size_t size = size_of(output.type());
    std::memset(target.raw(), 0, target.bytes());
    scatter_slices(size, picks, call.input(0).raw(), target.raw());
    if (!is_framed) return;
    std::memset(output.raw(), 0, output.bytes());
    StridedCopy(size, frame_, frame_.strides(), output.shape().strides())(
        target.raw(), output.raw(), call.workspace());
  }

 private:
  // Whether a MaxPool of a tensor like the output could have given these indices.
  bool lie_in_their_windows(Picks picks, const Shape& input, const Shape& output) const {
    for (size_t i = 0; i < picks.size(); ++i) {
      auto index = static_cast<int64_t>(i);
      int64_t place = picks[i];
      for (size_t axis = input.size(); axis-- > 2; index /= input[axis], place /= output[axis]) {
        const WindowAxis& along = window_.axes[axis - 2];
        const int64_t tap =
            place % output[axis] + along.pad_begin - index % input[axis] * along.stride;
        if (tap < 0 || tap >= along.kernel) return false;
      }
    }
    return true;
  }

  WindowAttributes attributes_;
  Window window_;
  Shape frame_;
};

using enum Kind;

constexpr OpRow kRows[] = {
    {"AveragePool", {1}, {1, 1}, kFloats, make<SlidingPool, Average>, kHalfAsFloat},
    {"GlobalAveragePool", {1}, {1, 1}, kFloats, make<GlobalPool, Average>, kHalfAsFloat},
    {"GlobalLpPool", {1}, {1, 1}, kFloats, make<GlobalPool, Lp>},
    {"GlobalMaxPool", {1}, {1, 1}, kFloats | kBytes, make<GlobalPool, Max>, kHalfAsFloat},
    {"LpPool", {1}, {1, 1}, kFloats, make<SlidingPool, Lp>},
    {"MaxPool", {1, 7}, {1, 1}, kFloats | kBytes, make<SlidingPool, Max>, kHalfAsFloat},
    {"MaxPool", {8}, {1, 1, 2}, kFloats | kBytes, make<SlidingPool, Max>, kHalfAsFloat},
    {"MaxUnpool", {9}, {2, 3}, kFloats, make<MaxUnpool>},
};

}  // namespace

OpRows pool_ops() { return kRows; }

}  // namespace onnxlet
