// Concat and Split.
#include <numeric>

#include "gpu/kernel.h"
#include "gpu/ops/grain.h"
#include "gpu/ops/head_rows.h"
#include "ops/movement/axis_op.h"

namespace onnxlet::gpu {
namespace {

// As shaders/parts.wgsl names them. The whole takes the eighth binding.
constexpr const char* kPartNames[] = {"a", "b", "c", "d", "e", "f", "g"};

// The whole and its parts, none of which is empty, are matrices with so many rows.
void move_parts(EncodeCall& call, const DeviceTensor& whole, std::span<const DeviceTensor> parts,
                size_t rows, bool joins) {
  size_t run = 0;
  for (const DeviceTensor& part : parts) run = std::gcd(run, part.size() / rows);
  const Grain grain(whole.type, run);
  const auto bind_part = joins ? &Grain::read : &Grain::write;
  const auto bind_whole = joins ? &Grain::write : &Grain::read;
  for (size_t first = 0; !parts.empty();) {
    const size_t count = std::min(parts.size(), std::size(kPartNames));
    Dispatch dispatch(call, joins ? "concat" : "split");
    (grain.*bind_whole)(dispatch, "whole", whole);
    Shape starts{0};
    size_t width = 0;
    for (size_t i = 0; i < count; ++i) {
      (grain.*bind_part)(dispatch, kPartNames[i], parts[i]);
      width += parts[i].size() / rows;
      starts.push_back(static_cast<int64_t>(grain.units(width)));
    }
    dispatch.set("first", grain.units(first))
        .set("width", grain.units(width))
        .set("pitch", grain.units(whole.size() / rows))
        .set_list("start", starts, std::size(kPartNames) + 1);
    grain.each(dispatch, rows * width);
    first += width;
    parts = parts.subspan(count);
  }
}

class Parts final : public ShapedByCpu {
 public:
  Parts(NodeReader& node, bool joins)
      : ShapedByCpu(node), joins_(joins), joins_cache_(joins && joins_cache(node.node())) {}

  void encode(EncodeCall& call) override {
    if (joins_cache_ && extend_cache(call)) return;
    const DeviceTensor whole = joins_ ? call.output() : call.input(0);
    std::vector<DeviceTensor> parts;
    for (size_t i = 0; i < (joins_ ? call.input_count() : call.output_count()); ++i) {
      const DeviceTensor part = joins_ ? call.input(i) : call.output(i);
      if (part.size() > 0) parts.push_back(part);
    }
    const size_t axis = op<AxisOp>().axis_in(whole.shape.size());
    move_parts(call, whole, parts, whole.shape.count(0, axis), joins_);
  }

 private:
  bool extend_cache(EncodeCall& call) const {
    const Shape& past = call.shape(0);
    if (!call.value(0).is_resident() || past.size() != 4 || past.count() == 0 ||
        op<AxisOp>().axis_in(4) != 2 || !is_in(call.type(0), kReals)) {
      return false;
    }
    const size_t length = past[2] + call.shape(1)[2];
    const KeyExtents extents = equal_extents(length, past[2]);
    RowsPart part{{call.input(1), HeadLayout(call.shape(1), 0)}};
    part.extend(call, 0, 0, call.type(0), length, extents);
    write_rows(call, {&part, 1}, {extents});
    return true;
  }

  bool joins_;
  bool joins_cache_;
};

constexpr KernelRow kRows[] = {
    {"Concat", kMovable, make_kernel<Parts, true>},
    {"Split", kMovable, make_kernel<Parts, false>, kAllButFirst},
};

}  // namespace

KernelRows concat_kernels() { return kRows; }

}  // namespace onnxlet::gpu
