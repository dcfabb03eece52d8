// The pools.
#include <algorithm>
#include <cmath>

#include "gpu/kernel.h"
#include "gpu/ops/teams.h"
#include "gpu/ops/window.h"
#include "ops/image/pool_description.h"

namespace onnxlet::gpu {
namespace {

// One thread takes all taps of a window.
constexpr uint64_t kMostTaps = 1 << 13;

class Pooling final : public Described<PoolDescription> {
 public:
  using Described::Described;

  void encode(EncodeCall& call) override {
    const auto is_whole = [](const WindowAxis& axis) { return axis == whole(axis.input); };
    if (call.output_count() == 1 && std::ranges::all_of(axes(), is_whole)) {
      encode_planes(call);
    } else {
      encode_windows(call);
    }
  }

 private:
  std::span<const WindowAxis> axes() const { return {window_.axes, window_.rank}; }

  void set_kind(Dispatch& dispatch, DType type) const {
    const float lowest = type == DType::Uint8 ? 0 : type == DType::Int8 ? INT8_MIN : -INFINITY;
    dispatch.define(kind_ == Kind::Max  ? "MAX"
                    : kind_ == Kind::Lp ? "LP"
                                        : "AVERAGE",
                    1)
        .set("lowest", lowest)
        .set("power", static_cast<float>(p_));
  }

  void encode_planes(EncodeCall& call) const {
    const Shape planes{static_cast<int64_t>(outer_), static_cast<int64_t>(window_.input_size()),
                       static_cast<int64_t>(inner_)};
    dispatch_teams(
        call, {planes, axis_range(1, 2)}, {"global_pool", Lanes::One, false},
        [&](Dispatch& dispatch) { set_kind(dispatch, call.type(0)); },
        [&](Dispatch& dispatch) { dispatch.write("y", call.output()); });
  }

  void encode_windows(EncodeCall& call) const {
    if (window_.rank > 3) decline("its shader takes three spatial axes at most");
    uint64_t taps = 1;
    for (const WindowAxis& axis : axes()) taps *= std::clamp(axis.input, 1, axis.kernel);
    if (taps > kMostTaps) decline("its window is too large");

    const size_t lanes = inner_ % 4 == 0 ? 4 : 1;
    Dispatch dispatch(call, "pool");
    set_window(dispatch, window_);
    dispatch.set4("pad_end", window_.depth().pad_end, window_.height().pad_end,
                  window_.width().pad_end);
    set_kind(dispatch, call.type(0));
    if (call.output_count() > 1) dispatch.write("indices", call.output(1));
    dispatch.read("x", call.input(0), four_if(lanes == 4))
        .write("y", call.output(), four_if(lanes == 4))
        .define("WIDE", lanes == 4)
        .define("LANES", static_cast<int64_t>(lanes))
        .set("inner", inner_)
        .set("counts_padding", counts_padding_)
        .set("is_column_major", is_column_major_)
        .each(call.output().size() / lanes);
  }
};

using enum PoolDescription::Kind;
using Extent = PoolDescription::Extent;

constexpr KernelRow kRows[] = {
    {"AveragePool", kReals, make_kernel<Pooling, Average, Extent::Window>, 0, Weight::Light,
     Halves::All},
    {"GlobalAveragePool", kReals, make_kernel<Pooling, Average, Extent::Global>, 0, Weight::Light,
     Halves::All},
    {"GlobalLpPool", kReals, make_kernel<Pooling, Lp, Extent::Global>},
    {"GlobalMaxPool", kReals | kBytes, make_kernel<Pooling, Max, Extent::Global>, 0, Weight::Light,
     Halves::All},
    {"LpPool", kReals, make_kernel<Pooling, Lp, Extent::Window>},
    {"MaxPool", kReals | kBytes | types(DType::Int64), make_kernel<Pooling, Max, Extent::Window>, 0,
     Weight::Light, Halves::All},
};

}  // namespace

KernelRows pool_kernels() { return kRows; }

}  // namespace onnxlet::gpu
