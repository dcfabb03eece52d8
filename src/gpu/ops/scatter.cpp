// ScatterElements (which was Scatter), ScatterND and TensorScatter.
#include "gpu/kernel.h"
#include "gpu/ops/copy.h"
#include "gpu/ops/fold.h"
#include "gpu/ops/grain.h"
#include "gpu/ops/indices.h"
#include "gpu/ops/sort.h"
#include "ops/movement/scatter_description.h"

namespace onnxlet::gpu {
namespace {

using Reduction = ScatterDescription::Reduction;

Fold::Join join_of(Reduction reduction, DType type) {
  using enum Fold::Join;
  if (reduction == Reduction::Add) return type == DType::Bool ? Max : Add;
  return reduction == Reduction::Mul ? Mul : reduction == Reduction::Max ? Max : Min;
}

void copy_input(EncodeCall& call) {
  const DeviceTensor y = call.output();
  copy_box(call, {static_cast<int64_t>(y.size())}, {call.input(0), {1}}, {y, {1}});
}

// The updates are sorted by their places. Each element of the output then looks up its own and
// applies them in their order, so repeated indices give what they do on the CPU.
class Scatter final : public ShapedByCpu {
 public:
  Scatter(NodeReader& node, bool has_tuples) : ShapedByCpu(node), has_tuples_(has_tuples) {}

  void encode(EncodeCall& call) override {
    const auto& node = op<ScatterDescription>();
    if (node.reduction() != Reduction::None && !is_in(call.type(0), kReals | kIntegers | kBool)) {
      decline("its shader has no arithmetic for this type");
    }
    if (call.shape(2).count() == 0) return copy_input(call);
    const Shape& data = call.shape(0);
    const size_t depth = has_tuples_ ? call.shape(1).back() : data.size();
    const size_t inner = data.count(depth);
    const size_t count = call.shape(2).count() / inner;
    Dispatch keys(call, "scatter_sort");
    if (has_tuples_) {
      set_tuples(call, keys, data.slice(0, depth));
    } else {
      set_element_indices(call, keys, node.axis_in(data.size()));
    }
    apply(call, node.reduction(), sort_entries(call, keys, 1, count, count), inner);
  }

 private:
  static void apply(EncodeCall& call, Reduction reduction, const DeviceTensor& sorted,
                    size_t inner) {
    const DeviceTensor y = call.output();
    Dispatch dispatch(call, reduction == Reduction::None ? "scatter" : "scatter_reduce");
    dispatch.read("sorted", sorted).set("entries", sorted.size());
    if (reduction == Reduction::None) {
      const Grain grain(y.type, inner);
      grain.read(dispatch, "x", call.input(0));
      grain.read(dispatch, "updates", call.input(2));
      grain.write(dispatch, "y", y);
      grain.each(dispatch.set("inner", grain.units(inner)), y.size());
      return;
    }
    Fold{join_of(reduction, y.type)}.set_in(dispatch, y.type);
    dispatch.read("x", call.input(0))
        .read("updates", call.input(2))
        .write("y", y)
        .set("inner", inner)
        .define("HALF", is_in(y.type, kHalves))
        .each(y.size());
  }

  bool has_tuples_;
};

class TensorScatter final : public ShapedByCpu {
 public:
  using ShapedByCpu::ShapedByCpu;

  void encode(EncodeCall& call) override {
    const auto& node = op<ScatterDescription>();
    const Shape& cache = call.shape(0);
    const size_t axis = node.axis_in(cache.size());
    const int64_t steps = call.shape(1)[axis];
    const size_t inner = cache.count(axis + 1);
    Dispatch dispatch(call, "tensor_scatter");
    if (call.has(2)) dispatch.read("starts", call.input(2));
    if (call.has(2) && !node.wraps()) {
      check_range(call, dispatch, 2, cache[axis] - steps,
                  "write index {} does not fit the cache, where it must be from 0 to {}");
    }
    const Grain grain(call.type(0), inner);
    grain.read(dispatch, "x", call.input(0));
    grain.read(dispatch, "updates", call.input(1));
    grain.write(dispatch, "y", call.output());
    dispatch.set("inner", grain.units(inner))
        .set("room", cache[axis])
        .set("steps", steps)
        .set("per_batch", cache.count(1, axis));
    grain.each(dispatch, cache.count());
  }
};

constexpr KernelRow kRows[] = {
    {"Scatter", kMovable, make_kernel<Scatter, false>},
    {"ScatterElements", kMovable, make_kernel<Scatter, false>},
    {"ScatterND", kMovable, make_kernel<Scatter, true>},
    {"TensorScatter", kMovable, make_kernel<TensorScatter>},
};

}  // namespace

KernelRows scatter_kernels() { return kRows; }

}  // namespace onnxlet::gpu
