// The Reduce operators, ArgMax, ArgMin, TopK, CumSum and CumProd.
#include "gpu/kernel.h"
#include "gpu/ops/fold.h"
#include "gpu/ops/sort.h"
#include "ops/reduction/cumulative_description.h"
#include "ops/reduction/ranking_description.h"
#include "ops/reduction/reduce_description.h"

namespace onnxlet::gpu {
namespace {

using Join = Fold::Join;

Fold fold_of(Reduction reduction, Finish finish) {
  if (finish == Finish::LogOfExponentials) return {Join::LogSumExp};
  Fold fold;
  if (reduction == Reduction::Product) fold.join = Join::Mul;
  if (reduction == Reduction::Max) fold.join = Join::Max;
  if (reduction == Reduction::Min) fold.join = Join::Min;
  if (reduction == Reduction::SumAbs) fold.term = Fold::Term::Magnitude;
  if (reduction == Reduction::SumSquare) fold.term = Fold::Term::Square;
  if (finish == Finish::Mean) fold.ending = Fold::Ending::Mean;
  if (finish == Finish::Root) fold.ending = Fold::Ending::Root;
  if (finish == Finish::Log) fold.ending = Fold::Ending::Log;
  return fold;
}

class Reduce final : public ShapedByCpu {
 public:
  using ShapedByCpu::ShapedByCpu;

  void encode(EncodeCall& call) override {
    if (call.shape(0).count() == 0) decline("it reduces no elements");
    const auto& node = op<ReduceDescription>();
    reduce(call, fold_of(node.reduction(), node.finish()), call.input(0), node.axes(),
           call.output());
  }
};

// The rows take int64 for the places.
void require_short_keys(DType type) {
  if (size_of(type) == 8) decline("its shader does not rank integers of 64 bits");
}

class ArgExtreme final : public ShapedByCpu {
 public:
  using ShapedByCpu::ShapedByCpu;

  void encode(EncodeCall& call) override {
    require_short_keys(call.type(0));
    const auto& node = op<RankingDescription>();
    const size_t axis = node.axis_in(std::max<size_t>(call.shape(0).size(), 1));
    const Fold fold{
        .join = Join::Best, .takes_largest = node.takes_largest(), .takes_last = node.takes_last()};
    reduce(call, fold, call.input(0), axis_range(axis, axis + 1), call.output());
  }
};

class TopK final : public ShapedByCpu {
 public:
  using ShapedByCpu::ShapedByCpu;

  void encode(EncodeCall& call) override {
    require_short_keys(call.type(0));
    const auto& node = op<RankingDescription>();
    const DeviceTensor x = call.input(0);
    const DeviceTensor y = call.output();
    const size_t axis = node.axis_in(x.shape.size());
    const auto [outer, length, inner] = split_at(x.shape, axis, axis + 1);
    const auto k = static_cast<size_t>(y.shape[axis]);
    Dispatch keys(call, "top_k_sort");
    define_numbers(keys, x.type);
    keys.read("x", x).set("inner", inner).set("largest", node.takes_largest());
    const DeviceTensor sorted = sort_entries(call, keys, outer * inner, length, k);

    Dispatch dispatch(call, "top_k");
    if (call.output_count() > 1) dispatch.write("places", call.output(1));
    dispatch.read("sorted", sorted)
        .read("x", x.bits())
        .write("y", y.bits())
        .set("length", length)
        .set("inner", inner)
        .set("k", k)
        .each(y.size());
  }
};

class Cumulative final : public Described<CumulativeDescription> {
 public:
  Cumulative(NodeReader& node, Join join) : Described(node), join_(join) {}

  void encode(EncodeCall& call) override {
    const size_t axis = resolve_axis(to_int(*call.on_host(1)), call.shape(0).size());
    scan(call, {join_}, call.input(0), axis, {is_exclusive_, is_reversed_}, call.output());
  }

 private:
  Join join_;
};

constexpr TypeSet kCounted = kReals | kIntegers;

constexpr KernelRow kRows[] = {
    {"ArgMax", kCounted, make_kernel<ArgExtreme>},
    {"ArgMin", kCounted, make_kernel<ArgExtreme>},
    {"CumProd", kCounted, make_kernel<Cumulative, Join::Mul>, kAllButFirst},
    {"CumSum", kCounted, make_kernel<Cumulative, Join::Add>, kAllButFirst},
    {"ReduceL1", kCounted, make_kernel<Reduce>, kAllButFirst},
    {"ReduceL2", kReals, make_kernel<Reduce>, kAllButFirst},
    {"ReduceLogSum", kReals, make_kernel<Reduce>, kAllButFirst},
    {"ReduceLogSumExp", kReals, make_kernel<Reduce>, kAllButFirst},
    {"ReduceMax", kCounted | kBool, make_kernel<Reduce>, kAllButFirst},
    {"ReduceMean", kCounted, make_kernel<Reduce>, kAllButFirst},
    {"ReduceMin", kCounted | kBool, make_kernel<Reduce>, kAllButFirst},
    {"ReduceProd", kCounted, make_kernel<Reduce>, kAllButFirst},
    {"ReduceSum", kCounted, make_kernel<Reduce>, kAllButFirst},
    {"ReduceSumSquare", kCounted, make_kernel<Reduce>, kAllButFirst},
    {"TopK", kCounted, make_kernel<TopK>, kAllButFirst},
};

}  // namespace

KernelRows reduce_kernels() { return kRows; }

}  // namespace onnxlet::gpu
