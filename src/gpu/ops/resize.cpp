// Resize and Upsample. The host works out the taps, as it does for the CPU.
#include <bit>
#include <vector>

#include "gpu/kernel.h"
#include "ops/image/interpolated.h"
#include "ops/image/resize_description.h"

namespace onnxlet::gpu {
namespace {

// Two axes share a pass while an output has no more taps than this.
constexpr double kMostJointTaps = 16;
constexpr double kMostTaps = 1 << 13;
constexpr double kMostTableEntries = 1 << 23;

class Resize final : public Described<ResizeDescription> {
 public:
  using Described::Described;

  void reshape(ReshapeCall& call) override {
    Described::reshape(call);
    passes_.clear();
  }

  void encode(EncodeCall& call) override {
    const DeviceTensor y = call.output();
    if (mode_ != Mode::Nearest && interpolation_type(y.type) != DType::Float32) {
      decline("it computes in float64");
    }
    if (passes_.empty()) passes_ = plan(y.shape.size());
    DeviceTensor values = call.input(0);
    for (const Pass& pass : passes_) {
      Shape shape = values.shape;
      for (size_t axis = pass.first; axis < pass.end; ++axis) shape[axis] = y.shape[axis];
      const DType type = pass.has_rounded ? y.type : DType::Float32;
      const DeviceTensor next = &pass == &passes_.back() ? y : call.temporary(type, shape);
      encode_pass(call, pass, values, next);
      values = next;
    }
  }

 private:
  // It changes one axis, or two neighbours.
  struct Pass {
    size_t first;
    size_t end;
    bool picks;        // it copies elements, or the filler
    bool has_rounded;  // its results have the output's type
    Tensor table{};    // a place and a weight for each tap of each output, axis after axis
  };

  double taps_of(size_t axis, bool picks) const { return picks ? 1 : tap_count(axes_[axis]); }

  std::vector<Pass> plan(size_t rank) const {
    std::vector<Pass> passes;
    const auto add_passes = [&](bool picks) {
      for (size_t end = rank; end > 0; --end) {
        if (!axes_[end - 1].changes()) continue;
        const bool takes_two = end > 1 && axes_[end - 2].changes() &&
                               taps_of(end - 1, picks) * taps_of(end - 2, picks) <= kMostJointTaps;
        Pass& pass = passes.emplace_back(end - (takes_two ? 2 : 1), end, picks, picks);
        pass.table = make_table(pass);
        if (takes_two) --end;
      }
      passes.back().has_rounded = true;
    };
    add_passes(mode_ == Mode::Nearest);
    // The filler comes last, since interpolating it would change it.
    if (mode_ != Mode::Nearest && coordinates_ == Coordinates::TfCropAndResize) add_passes(true);
    return passes;
  }

  Tensor make_table(const Pass& pass) const {
    double entries = 0;
    for (size_t i = pass.first; i < pass.end; ++i) {
      entries += axes_[i].output * taps_of(i, pass.picks);
      if (taps_of(i, pass.picks) > kMostTaps || entries > kMostTableEntries) {
        decline("it has too many taps");
      }
    }
    Tensor table = Tensor::zeros(DType::Int32, {static_cast<int64_t>(entries), 2});
    auto* next = table.data<int32_t>();
    for (size_t i = pass.first; i < pass.end; ++i) {
      const Axis& axis = axes_[i];
      const size_t step = 2 * static_cast<size_t>(taps_of(i, pass.picks));
      for (int32_t output = 0; output < axis.output; ++output, next += step) {
        if (mode_ == Mode::Nearest) {
          *next = pick(i, output);
        } else if (pass.picks) {
          *next = is_outside(axis, coordinate(axis, output)) ? kOutside : output;
        } else {
          visit_taps(axis, output, [&](size_t tap, size_t place, double weight) {
            next[2 * tap] = static_cast<int32_t>(place);
            next[2 * tap + 1] = std::bit_cast<int32_t>(static_cast<float>(weight));
          });
        }
      }
    }
    return table;
  }

  void encode_pass(EncodeCall& call, const Pass& pass, const DeviceTensor& x,
                   const DeviceTensor& y) const {
    const size_t last = pass.end - 1;
    const bool has_rows = pass.first < last;
    const size_t inner = y.shape.count(pass.end);
    const bool is_wide = inner % 4 == 0 && size_of(y.type) < 8;
    const auto taps = [&](size_t axis) { return static_cast<int64_t>(taps_of(axis, pass.picks)); };
    Dispatch dispatch(call, "resize");
    dispatch.read("x", pass.picks ? x.bits() : x, four_if(is_wide))
        .read("table", call.upload(pass.table))
        .write("y", pass.picks ? y.bits() : y, four_if(is_wide))
        .set4("input", has_rows ? x.shape[pass.first] : 1, x.shape[last], inner)
        .set4("output", has_rows ? y.shape[pass.first] : 1, y.shape[last], inner)
        .set4("taps", has_rows ? taps(pass.first) : 0, taps(last))
        .define("WIDE", is_wide)
        .define("PICKS", pass.picks);
    if (pass.picks) {
      const uint64_t filler = filler_bits(y.type);
      dispatch.set4("filler", static_cast<uint32_t>(filler), static_cast<uint32_t>(filler >> 32))
          .define("LONG", size_of(y.type) == 8);
    } else if (is_in(y.type, kIntegers)) {
      const int32_t values = 1 << bits_of(y.type);
      const int32_t low = is_in(y.type, kSigned) ? -values / 2 : 0;
      dispatch.set4("range", low, low + values - 1).define("ROUNDS", 1);
    }
    dispatch.each(y.size() / (is_wide ? 4 : 1));
  }

  std::vector<Pass> passes_;  // made at the first run: a shape alone does not need them
};

constexpr KernelRow kRows[] = {
    {"Resize", kMovable, make_kernel<Resize>, kAllButFirst},
    {"Upsample", kMovable, make_kernel<Resize>, kAllButFirst},
};

}  // namespace

KernelRows resize_kernels() { return kRows; }

}  // namespace onnxlet::gpu
