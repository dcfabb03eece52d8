// QuantizeLinear, DequantizeLinear and DynamicQuantizeLinear.
#include "kernels/int8/quantize.h"

#include <algorithm>
#include <cmath>

#include "kernels/elementwise/convert.h"
#include "ops/op.h"

namespace onnxlet {
namespace {

constexpr TypeSet kShorts = types(DType::Int16, DType::Uint16);
constexpr TypeSet kQuantized = kBytes | kShorts | kPacked | (kFloat8s & ~types(DType::Float8e8m0));
constexpr TypeSet kReals = kHalves | types(DType::Float32);
constexpr TypeSet kInt32 = types(DType::Int32);

// Elements to a task. They fit the first-level cache, and packed ones start at a whole byte.
constexpr size_t kGrain = 4096;

// What both directions share: which scale and zero point each element has.
class Linear : public Op {
 protected:
  explicit Linear(NodeReader& node) {
    if (node.opset() >= 13) axis_ = node.integer("axis", 1);
    if (node.opset() >= 21) block_size_ = node.integer("block_size", 0);
    require(block_size_ >= 0, "block_size is {}, but may not be negative", block_size_);
  }

  static DType optional_type(NodeReader& node, const char* name) {
    return node.integer(name, 0) == 0 ? DType::Undefined : node.type(name);
  }

  void place_grid(ReshapeCall& call) {
    const Shape& x = call.shape(0);
    const Shape& scale = call.shape(1);
    call.require_type(1, kReals | kInt32 | types(DType::Float8e8m0));
    const bool is_uniform = scale.count() == 1 && (scale.size() <= 1 || block_size_ == 0);
    const Shape& zero = call.has(2) ? call.shape(2) : scale;
    require(zero == scale || (is_uniform && zero.count() == 1),
            "the zero point has shape {}, but the scale has shape {}", zero, scale);
    length_ = block_ = x.count();
    inner_ = 1;
    is_blocked_ = true;
    if (is_uniform) return;
    const size_t axis = resolve_axis(axis_, x.size());
    length_ = x[axis];
    inner_ = x.count(axis + 1);
    is_blocked_ = block_size_ > 0;
    block_ = std::clamp<int64_t>(block_size_, 1, std::max<int64_t>(x[axis], 1));
    Shape wanted = is_blocked_ ? x : Shape{0};
    wanted[is_blocked_ ? axis : 0] = (length_ + block_ - 1) / block_;
    require(scale == wanted, "the scale has shape {}, but axis {} of the input needs {}", scale,
            axis, wanted);
  }

  // Visits the elements in runs over which the grid is constant or contiguous. Each task first
  // shows all of its own to `prepare`.
  using Prepare = FunctionRef<void(size_t first, size_t count)>;
  using Visit = FunctionRef<void(size_t first, size_t count, const Grid& grid)>;
  void for_each_run(RunCall& call, Prepare prepare, Visit visit) const {
    const Tensor scales = call.converted(call.input(1), DType::Float32);
    Tensor zeros = call.has(2) ? call.converted(call.input(2), DType::Float32)
                               : call.temporary(DType::Float32, scales.shape());
    if (!call.has(2)) std::fill_n(zeros.raw(), zeros.bytes(), std::byte{});
    const Grid all{scales.data<float>(), zeros.data<float>()};
    call.workspace().parallel_ranges(
        call.input(0).size(), kGrain, [&](size_t i, size_t end, size_t) {
          prepare(i, end - i);
          while (i < end) {
            const Run run = run_at(i);
            const size_t count = std::min(run.count, end - i);
            visit(i, count, {all.scales + run.entry, all.zeros + run.entry, run.varies});
            i += count;
          }
        });
  }

 private:
  struct Run {
    size_t entry;
    size_t count;
    bool varies;
  };

  Run run_at(size_t index) const {
    const size_t within = index % inner_;
    const size_t place = index / inner_ % length_;
    if (!is_blocked_) {
      return inner_ == 1 ? Run{place, length_ - place, true} : Run{place, inner_ - within, false};
    }
    const size_t blocks = (length_ + block_ - 1) / block_;
    const size_t block = index / inner_ / length_ * blocks + place / block_;
    if (inner_ > 1) return {block * inner_ + within, inner_ - within, true};
    return {block, std::min(block_ - place % block_, length_ - place), false};
  }

  int64_t axis_ = 1;
  int64_t block_size_ = 0;
  // The input as [outer, length, inner]. One scale for all counts as one block.
  size_t length_ = 0;
  size_t inner_ = 0;
  size_t block_ = 0;
  bool is_blocked_ = false;
};

class Quantize final : public Linear {
 public:
  explicit Quantize(NodeReader& node) : Linear(node) {
    const int opset = node.opset();
    if (opset >= 19) rounding_.saturate = node.flag("saturate", true);
    if (opset >= 21) type_ = optional_type(node, "output_dtype");
    if (opset >= 23) precision_ = optional_type(node, "precision");
    require(precision_ == DType::Undefined || is_in(precision_, kFloats), "precision may not be {}",
            precision_);
  }

  void reshape(ReshapeCall& call) override {
    place_grid(call);
    const DType implied = type_ == DType::Undefined ? DType::Uint8 : type_;
    const DType type = call.has(2) ? call.type(2) : implied;
    require(type_ == DType::Undefined || type_ == type,
            "output_dtype is {}, but the zero point has type {}", type_, type);
    require(is_in(type, kQuantized), "the output may not have type {}", type);
    call.declare(0, type, call.shape(0));
  }

  void infer(InferCall& call) const override {
    const DType implied = type_ == DType::Undefined ? DType::Uint8 : type_;
    call.declare(0, call.has(2) ? call.type(2) : implied, call.dims(0));
  }

  void run(RunCall& call) override {
    DType precision = precision_ == DType::Undefined ? call.type(1) : precision_;
    // A double holds every int32.
    if (precision == DType::Int32) precision = DType::Float64;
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
    for_each_run(call, [](size_t, size_t) {}, visit);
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
    const int levels = 1 << bits_of(type);
    const double low = is_in(type, kSigned | types(DType::Int4, DType::Int2)) ? -levels / 2 : 0;
    return std::min(std::max(low, std::nearbyint(ratio) + zero), low + levels - 1);
  }

  DType type_ = DType::Undefined;
  DType precision_ = DType::Undefined;
  Rounding rounding_;
};

class Dequantize final : public Linear {
 public:
  explicit Dequantize(NodeReader& node) : Linear(node) {
    if (node.opset() >= 23) type_ = optional_type(node, "output_dtype");
  }

  void reshape(ReshapeCall& call) override {
    place_grid(call);
    call.require_same_type(0, 2);
    const DType type = type_ == DType::Undefined ? call.type(1) : type_;
    require(is_in(type, kReals), "the output may not have type {}", type);
    call.declare(0, type, call.shape(0));
  }

  void infer(InferCall& call) const override {
    call.declare(0, type_ == DType::Undefined ? call.type(1) : type_, call.dims(0));
  }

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
    for_each_run(call, widen, [&](size_t first, size_t count, const Grid& grid) {
      if (!has_kernel) return dequantize_in_place(reals + first, count, grid);
      const ByteGrid uniform{*grid.scales, static_cast<int32_t>(*grid.zeros)};
      dequantize_bytes(x.raw() + first, count, x.type(), uniform, reals + first);
    });
    if (y.type() != DType::Float32) convert(DType::Float32, reals, y.type(), y.raw(), y.size());
  }

 private:
  DType type_ = DType::Undefined;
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
    {"DequantizeLinear", {10}, {2, 3}, kQuantized | kInt32, make<Dequantize>, kLinearTime},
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
