// Gather, GatherElements, GatherND and ReverseSequence.
#include "gpu/kernel.h"
#include "gpu/ops/grain.h"
#include "gpu/ops/indices.h"
#include "ops/movement/axis_op.h"

namespace onnxlet::gpu {
namespace {

// Fills the output with slices of input 0 that have `inner` elements.
void move_slices(EncodeCall& call, Dispatch& dispatch, size_t inner) {
  const Grain grain(call.type(0), inner);
  grain.read(dispatch, "x", call.input(0));
  grain.write(dispatch, "y", call.output());
  grain.each(dispatch.set("inner", grain.units(inner)), call.output().size());
}

class Gather final : public ShapedByCpu {
 public:
  // With tuples, as in GatherND, each item of the batch has indices of its own.
  Gather(NodeReader& node, bool has_tuples) : ShapedByCpu(node), has_tuples_(has_tuples) {}

  void encode(EncodeCall& call) override {
    const Shape& data = call.shape(0);
    const size_t first = op<AxisOp>().axis_in(data.size());
    const size_t last = first + (has_tuples_ ? call.shape(1).back() : 1);
    const size_t inner = data.count(last);
    const size_t picks = call.output().size() / inner / data.count(0, first);
    Dispatch dispatch(call, "gather");
    set_tuples(call, dispatch, data.slice(first, last));
    dispatch.set("length", data.count(first, last))
        .set("picks", picks)
        .set("batch_step", has_tuples_ ? picks : 0);
    move_slices(call, dispatch, inner);
  }

 private:
  bool has_tuples_;
};

class GatherElements final : public ShapedByCpu {
 public:
  using ShapedByCpu::ShapedByCpu;

  void encode(EncodeCall& call) override {
    Dispatch dispatch(call, "gather_elements");
    set_element_indices(call, dispatch, op<AxisOp>().axis_in(call.shape(0).size()));
    dispatch.read("x", call.input(0).bits())
        .write("y", call.output().bits())
        .each(call.output().size());
  }
};

class ReverseSequence final : public ShapedByCpu {
 public:
  using ShapedByCpu::ShapedByCpu;

  void encode(EncodeCall& call) override {
    const Shape& shape = call.shape(0);
    const size_t time = op<AxisOp>().axis_in(shape.size());
    Dispatch dispatch(call, "reverse_sequence");
    check_range(call, dispatch, 1, shape[time],
                "a sequence length is {}, but must be from 0 to {}");
    dispatch.read("lengths", call.input(1)).set("time", time).set4("plane", shape[0], shape[1]);
    move_slices(call, dispatch, shape.count(2));
  }
};

constexpr KernelRow kRows[] = {
    {"Gather", kMovable, make_kernel<Gather, false>},
    {"GatherElements", kMovable, make_kernel<GatherElements>},
    {"GatherND", kMovable, make_kernel<Gather, true>},
    {"ReverseSequence", kMovable, make_kernel<ReverseSequence>},
};

}  // namespace

KernelRows gather_kernels() { return kRows; }

}  // namespace onnxlet::gpu
