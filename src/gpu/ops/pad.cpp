// Pad and CenterCropPad.
#include <algorithm>
#include <cstdlib>

#include "gpu/kernel.h"
#include "ops/movement/indices.h"
#include "ops/movement/pad_description.h"

namespace onnxlet::gpu {
namespace {

constexpr size_t kMostAxes = 8;
// Up to here the shader's arithmetic on places fits 32 bits.
constexpr int64_t kFarthest = 1 << 29;

class Pad final : public ShapedByCpu {
 public:
  using ShapedByCpu::ShapedByCpu;

  void encode(EncodeCall& call) override {
    const auto& pad = op<PadDescription>();
    const DeviceTensor x = call.input(0);
    const DeviceTensor y = call.output();
    // Axes count from the innermost, and those that stay as they are merge with their like.
    Shape sizes;
    Shape lengths;
    Shape starts;
    Shape steps;
    int64_t first = 0;
    bool merges = false;
    size_t run = 1;  // of the elements that stay together
    const Shape strides = x.shape.strides();
    for (size_t axis = y.shape.size(); axis-- > 0;) {
      const auto [skipped, length, start] = pad.stretch(axis);
      const int64_t size = y.shape[axis];
      if (std::max({skipped, length, std::abs(start), size}) > kFarthest)
        decline("its pads are too long");
      const bool stays = skipped == 0 && start == 0 && length == size && size == x.shape[axis];
      if (stays && merges) {
        lengths.back() = sizes.back() *= size;
      } else {
        sizes.push_back(size);
        lengths.push_back(std::max<int64_t>(length, 0));
        starts.push_back(start);
        steps.push_back(strides[axis]);
        first += skipped * strides[axis];
      }
      if (stays && sizes.size() == 1) run = static_cast<size_t>(sizes[0]);
      merges = stays;
    }
    const bool is_wide = run % 4 == 0 && size_of(x.type) <= 4;
    Dispatch dispatch(call, "pad");
    set_filler(call, dispatch);
    dispatch.read("x", x.bits(), four_if(is_wide))
        .write("y", y.bits(), four_if(is_wide))
        .set("mode", static_cast<int>(pad.mode()))
        .set("rank", sizes.size())
        .set("first", first)
        .set_list("size", sizes, kMostAxes)
        .set_list("kept", lengths, kMostAxes)
        .set_list("start", starts, kMostAxes)
        .set_list("stride", steps, kMostAxes)
        .define("WIDE", is_wide)
        .define("LONG", size_of(x.type) == 8)
        .each(y.size() / (is_wide ? 4 : 1));
  }

 private:
  void set_filler(EncodeCall& call, Dispatch& dispatch) const {
    alignas(8) int32_t words[2] = {};
    if (!call.has(1)) {
      store_double(call.type(0), words, 0, op<PadDescription>().value());
    } else if (is_given(call, 2) && call.on_host(2)) {
      std::copy_n(call.on_host(2)->raw(), size_of(call.type(0)),
                  reinterpret_cast<std::byte*>(words));
    } else if (is_given(call, 2)) {
      dispatch.read("given", call.input(2).bits());
    }
    dispatch.set4("filler", words[0], words[1]);
  }
};

constexpr KernelRow kRows[] = {
    {"CenterCropPad", kMovable, make_kernel<Pad>, kAllButFirst},
    {"Pad", kMovable, make_kernel<Pad>, 1 << 1 | 1 << 3},
};

}  // namespace

KernelRows pad_kernels() { return kRows; }

}  // namespace onnxlet::gpu
