// QuantizeLinear, DequantizeLinear and DynamicQuantizeLinear.
#include "kernels/int8/quantize.h"

#include <algorithm>
#include <cmath>

#include "kernels/elementwise/convert.h"
#include "ops/quantized/quantize_description.h"

namespace onnxlet {
namespace {

constexpr TypeSet kShorts = types(DType::Int16, DType::Uint16);
constexpr TypeSet kReals = LinearDescription::kRealTypes;
constexpr TypeSet kInt32 = types(DType::Int32);

// Elements to a task. They fit the first-level cache, and packed ones start at a whole byte.
constexpr size_t kGrain = 4096;

struct Run {
  size_t entry;
  size_t count;
  bool varies;
};

Run run_at(const ScaleBlocks& blocks, size_t index) {
  const size_t within = index % blocks.inner;
  const size_t place = index / blocks.inner % blocks.length;
  if (!blocks.is_blocked) {
    return blocks.inner == 1 ? Run{place, blocks.length - place, true}
                             : Run{place, blocks.inner - within, false};
  }
  const size_t count = blocks.count();
  const size_t block = index / blocks.inner / blocks.length * count + place / blocks.block;
  if (blocks.inner > 1) return {block * blocks.inner + within, blocks.inner - within, true};
  return {block, std::min(blocks.block - place % blocks.block, blocks.length - place), false};
}

// Visits the elements in runs over which the grid is constant or contiguous. Each task first
// shows all of its own to `prepare`.
using Prepare = FunctionRef<void(size_t first, size_t count)>;
using Visit = FunctionRef<void(size_t first, size_t count, const Grid& grid)>;
void for_each_run(RunCall& call, const ScaleBlocks& blocks, Prepare prepare, Visit visit) {
  const Tensor scales = call.converted(call.input(1), DType::Float32);
  Tensor zeros = call.has(2) ? call.converted(call.input(2), DType::Float32)
                             : call.temporary(DType::Float32, scales.shape());
  if (!call.has(2)) std::fill_n(zeros.raw(), zeros.bytes(), std::byte{});
  const Grid all{scales.data<float>(), zeros.data<float>()};
  call.workspace().parallel_ranges(call.input(0).size(), kGrain, [&](size_t i, size_t end, size_t) {
    prepare(i, end - i);
    while (i < end) {
      const Run run = run_at(blocks, i);
      const size_t count = std::min(run.count, end - i);
      visit(i, count, {all.scales + run.entry, all.zeros + run.entry, run.varies});
      i += count;
    }
  });
}

class Quantize final : public QuantizeDescription {
 public:
  explicit Quantize(NodeReader& node) : QuantizeDescription(node) {}

  void run(RunCall& call) override {
    const DType precision = precision_of(call);
    Tensor& y = call.output();
    const DType type = y.type();
    const bool has_kernel =
        is_in(type, kBytes | kShorts) && !is_in(precision, kHalves) && precision != DType::Float64;
    const Tensor x = has_kernel ? call.converted(call.input(0), DType::Float32) : call.input(0);
    const auto* reals = reinterpret_cast<const float*>(x.raw());
    const auto visit = [&](size_t first, size_t count, const Grid& grid) {
      if (has_kernel) {
        quantize(reals + first, count, grid, type, y.raw() + first * size_of(type));
        return;
      }
      for (size_t i = 0; i < count; ++i) {
        const size_t entry = grid.varies ? i : 0;
        const double scale = rounded(grid.scales[entry], precision);
        const double real = rounded(load_double(x.type(), x.raw(), first + i), precision);
        const double ratio = rounded(real / scale, precision);
        store_double(type, y.raw(), first + i, shifted(ratio, grid.zeros[entry], type), rounding_);
      }
    };
    for_each_run(call, blocks_, [](size_t, size_t) {}, visit);
  }

 private:
  static double rounded(double value, DType precision) {
    if (is_in(precision, kHalves)) {
      return decode_minifloat(precision, encode_minifloat(precision, value));
    }
    return precision == DType::Float64 ? value : static_cast<float>(value);
  }

  static double shifted(double ratio, double zero, DType type) {
    if (!is_integral(type)) return zero == 0 && is_in(type, kFloat8s) ? ratio : ratio + zero;
    const auto [low, high] = levels_of(type);
    return std::min<double>(std::max<double>(low, std::nearbyint(ratio) + zero), high);
  }
};

class Dequantize final : public DequantizeDescription {
 public:
  explicit Dequantize(NodeReader& node) : DequantizeDescription(node) {}

  void run(RunCall& call) override {
    const Tensor& x = call.input(0);
    Tensor& y = call.output();
    Tensor wide = y.type() == DType::Float32 ? y : call.temporary(DType::Float32, y.shape());
    float* reals = wide.data<float>();
    const bool has_kernel = is_in(x.type(), kBytes) && call.input(1).size() == 1;
    const auto widen = [&](size_t first, size_t count) {
      if (has_kernel) return;
      convert(x.type(), x.raw() + byte_size(x.type(), first), DType::Float32, reals + first, count);
    };
    for_each_run(call, blocks_, widen, [&](size_t first, size_t count, const Grid& grid) {
      if (!has_kernel) return dequantize_in_place(reals + first, count, grid);
      const ByteGrid uniform{*grid.scales, static_cast<int32_t>(*grid.zeros)};
      dequantize_bytes(x.raw() + first, count, x.type(), uniform, reals + first);
    });
    if (y.type() != DType::Float32) convert(DType::Float32, reals, y.type(), y.raw(), y.size());
  }
};

class DynamicQuantize final : public Op {
 public:
  explicit DynamicQuantize(NodeReader& /*node*/) {}

  void reshape(ReshapeCall& call) override {
    call.declare(0, DType::Uint8, call.shape(0));
    call.declare(1, DType::Float32, {});
    call.declare(2, DType::Uint8, {});
  }

  void infer(InferCall& call) const override {
    call.declare(0, DType::Uint8, call.dims(0));
    call.declare(1, DType::Float32, Shape());
    call.declare(2, DType::Uint8, Shape());
  }

  void run(RunCall& call) override {
    const float* x = call.input(0).data<float>();
    const size_t count = call.input(0).size();
    Workspace& workspace = call.workspace();
    const Buffer buffer = workspace.borrow((count / kTask + 1) * sizeof(ValueRange));
    auto* ranges = buffer.data<ValueRange>();
    workspace.parallel_ranges(count, kTask, [&](size_t begin, size_t end, size_t) {
      ranges[begin / kTask] = range_of(x + begin, end - begin);
    });
    const ValueRange range = range_of(&ranges->low, (count + kTask - 1) / kTask * 2);

    const ByteGrid grid = grid_over(range);
    const float scale = grid.scale;
    const auto zero = static_cast<float>(grid.zero);
    std::byte* y = call.output().raw();
    workspace.parallel_ranges(count, kTask, [&](size_t begin, size_t end, size_t) {
      quantize(x + begin, end - begin, {&scale, &zero}, DType::Uint8, y + begin);
    });
    if (call.output_count() > 1) *call.output(1).data<float>() = scale;
    if (call.output_count() > 2) *call.output(2).data<uint8_t>() = static_cast<uint8_t>(zero);
  }

 private:
  static constexpr size_t kTask = 8 * kGrain;
};

constexpr OpRow kRows[] = {
    {"QuantizeLinear", {10}, {2, 3}, kReals | kInt32, make<Quantize>, kLinearTime},
    {"DequantizeLinear",
     {10},
     {2, 3},
     LinearDescription::kQuantized | kInt32,
     make<Dequantize>,
     kLinearTime},
    {"DynamicQuantizeLinear",
     {11},
     {1, 1, 3},
     types(DType::Float32),
     make<DynamicQuantize>,
     kLinearTime},
};

}  // namespace

OpRows quantize_ops() { return kRows; }

}  // namespace onnxlet
