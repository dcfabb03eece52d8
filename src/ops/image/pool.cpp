// The pools on the CPU.
#include "kernels/image/pool.h"

#include <algorithm>
#include <cmath>

#include "ops/image/pool_description.h"

namespace onnxlet {
namespace {

// What one window comes to, worked out tap by tap in float64.
struct Tally {
  double value = 0;
  int64_t taps = 0;
  int64_t place = -1;  // of the largest
};

class Pool final : public PoolDescription {
 public:
  Pool(NodeReader& node, Kind kind, Extent extent) : PoolDescription(node, kind, extent) {}

  void reshape(ReshapeCall& call) override {
    PoolDescription::reshape(call);
    // A small plane takes one pass. A large one takes one for each axis, which keeps sums short.
    if (!is_global()) return;
    const size_t plane = spatial_dims(call.shape(0), channels_last_).count();
    if (plane > (channels_last_ ? 256 : 4096)) return;
    window_.rank = 1;
    window_.axes[0] = whole(plane);
  }

  void run(RunCall& call) override {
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
};

using enum Pool::Kind;

template <Pool::Kind kKind>
constexpr auto kSliding = make<Pool, kKind, Pool::Extent::Window>;
template <Pool::Kind kKind>
constexpr auto kGlobal = make<Pool, kKind, Pool::Extent::Global>;

constexpr Traits kTraits = kHalfAsFloat | kWidens | kEitherLayout;

constexpr OpRow kRows[] = {
    {"AveragePool", {1}, {1, 1}, kFloats, kSliding<Average>, kTraits},
    {"GlobalAveragePool", {1}, {1, 1}, kFloats, kGlobal<Average>, kTraits},
    {"GlobalLpPool", {1}, {1, 1}, kFloats, kGlobal<Lp>, kEitherLayout},
    {"GlobalMaxPool", {1}, {1, 1}, kFloats | kBytes, kGlobal<Max>, kTraits},
    {"LpPool", {1}, {1, 1}, kFloats, kSliding<Lp>, kEitherLayout},
    {"MaxPool", {1, 7}, {1, 1}, kFloats | kBytes, kSliding<Max>, kTraits},
    {"MaxPool", {8}, {1, 1, 2}, kFloats | kBytes, kSliding<Max>, kTraits},
};

}  // namespace

OpRows pool_ops() { return kRows; }

}  // namespace onnxlet
