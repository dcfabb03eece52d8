// The operators that fill a tensor by a rule, each as a formula of the elements' places.
#include <cmath>

#include "gpu/kernel.h"
#include "gpu/ops/conversion.h"
#include "gpu/ops/formula.h"
#include "ops/movement/fill_description.h"

namespace onnxlet::gpu {
namespace {

class ConstantOfShape final : public ShapedByCpu {
 public:
  explicit ConstantOfShape(NodeReader& node) : ShapedByCpu(node), value_(read_filling(node)) {}

  void encode(EncodeCall& call) override {
    const DeviceTensor y = call.output();
    Formula formula(call, y.shape);
    formula.store(formula.constant(value_), y);
  }

 private:
  Tensor value_;
};

class Range final : public ShapedByCpu {
 public:
  using ShapedByCpu::ShapedByCpu;

  void encode(EncodeCall& call) override {
    const DeviceTensor y = call.output();
    Formula formula(call, y.shape);
    if (is_integral(y.type)) {
      formula.store(progression(formula, to_int(*call.on_host(0)), to_int(*call.on_host(2)), y), y);
      return;
    }
    // Floats are counted exactly, in a unit that is a power of two, and rounded once.
    double start = to_double(*call.on_host(0));
    double delta = to_double(*call.on_host(2));
    float unit = 1;
    while (unit > 0x1p-100F && (start != std::trunc(start) || delta != std::trunc(delta))) {
      unit /= 2;
      start *= 2;
      delta *= 2;
    }
    const double reach = std::fabs(start) + std::fabs(delta) * static_cast<double>(y.size());
    if (unit == 0x1p-100F || !(reach < 0x1p53)) decline("it is computed in float64");
    const std::string units =
        progression(formula, static_cast<int64_t>(start), static_cast<int64_t>(delta), y);
    formula.store(formula.apply(BinaryKind::Mul, units, formula.number(unit)), y);
  }

 private:
  static std::string progression(Formula& formula, int64_t start, int64_t delta,
                                 const DeviceTensor& y) {
    const std::string sum = format("wide_add({}, wide_multiply(wide_of(place), {}))",
                                   formula.wide(start), formula.wide(delta));
    return cast(formula, sum, DType::Int64, y.type);
  }
};

// The diagonal of its matrix that an element is on, as an int64.
std::string diagonal(Formula& formula) {
  return format("wide_of({} - {})", formula.coordinate(-1), formula.coordinate(-2));
}

class EyeLike final : public ShapedByCpu {
 public:
  explicit EyeLike(NodeReader& node) : ShapedByCpu(node), k_(read_diagonal(node)) {}

  void encode(EncodeCall& call) override {
    const DeviceTensor y = call.output();
    Formula formula(call, y.shape);
    const std::string is_on =
        formula.apply(BinaryKind::Equal, DType::Int64, diagonal(formula), formula.wide(k_));
    formula.store(cast(formula, is_on, DType::Bool, y.type), y);
  }

 private:
  int64_t k_;
};

class Trilu final : public ShapedByCpu {
 public:
  explicit Trilu(NodeReader& node) : ShapedByCpu(node), is_upper_(keeps_upper(node)) {}

  void encode(EncodeCall& call) override {
    // The CPU's operator says what is wrong.
    if (call.has(1) && call.shape(1).count() != 1) decline("its diagonal is not one number");
    Formula formula(call, call.shape(0));
    std::string low = call.has(1) ? cast(formula, formula.input(1, {}), call.type(1), DType::Int64)
                                  : formula.wide(0);
    std::string high = diagonal(formula);
    if (!is_upper_) std::swap(low, high);
    const std::string is_kept = formula.apply(BinaryKind::LessOrEqual, DType::Int64, low, high);
    const std::string x = formula.operand(call.input(0).bits());
    formula.store(format("select(y_type(), {}, {} != 0)", x, is_kept), call.output().bits());
  }

 private:
  bool is_upper_;
};

class OneHot final : public ShapedByCpu, OneHotDescription {
 public:
  explicit OneHot(NodeReader& node) : ShapedByCpu(node), OneHotDescription(node) {}

  void encode(EncodeCall& call) override {
    if (call.type(0) == DType::Float64) decline("it is computed in float64");
    const DeviceTensor y = call.output();
    const size_t axis = resolve_axis(axis_, y.shape.size());
    Shape shape = y.shape;
    shape[axis] = 1;
    Formula formula(call, y.shape);
    std::string index = cast(formula, formula.input(0, shape), call.type(0), DType::Int64);
    const std::string depth = formula.wide(wraps(call.type(0)) ? y.shape[axis] : 0);
    index = format("select({}, wide_add({}, {}), wide_is_negative({}, true))", index, index, depth,
                   index);
    const std::string is_hot =
        format("i32(all({} == wide_of({})))", index, formula.coordinate(axis));
    formula.store(formula.element(call.input(2).bits(), is_hot), y.bits());
  }
};

// Outside training, the output is a view of the input, and the mask is all ones.
class Dropout final : public ShapedByCpu {
 public:
  using ShapedByCpu::ShapedByCpu;

  void encode(EncodeCall& call) override {
    if (call.has(2) && to_int(*call.on_host(2)) != 0) decline("it draws random numbers");
    const DeviceTensor mask = call.output(1);
    Formula(call, mask.shape).store("y_type(1)", mask);
  }
};

constexpr KernelRow kRows[] = {
    {"ConstantOfShape", kMovable, make_kernel<ConstantOfShape>, ~0U},
    {"EyeLike", kComputable, make_kernel<EyeLike>},
    {"OneHot", kMovable, make_kernel<OneHot>, 1U << 1},
    {"Range", kComputable, make_kernel<Range>, ~0U},
    {"Trilu", kMovable, make_kernel<Trilu>},
    {"onnxlet.Dropout", kReals | kBool, make_kernel<Dropout>, kAllButFirst},
};

}  // namespace

KernelRows fill_kernels() { return kRows; }

}  // namespace onnxlet::gpu
