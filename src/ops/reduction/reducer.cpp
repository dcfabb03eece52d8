#include "ops/reduction/reducer.h"

#include <cmath>

#include "core/elements.h"
#include "ops/elementwise/elementwise.h"
#include "ops/elementwise/scalar_math.h"

namespace onnxlet {
namespace {

BinaryKind joining(Reduction reduction) {
  if (reduction == Reduction::Min) return BinaryKind::Min;
  if (reduction == Reduction::Max) return BinaryKind::Max;
  return reduction == Reduction::Product ? BinaryKind::Mul : BinaryKind::Add;
}

// Stores the result for no elements of type `type`.
void store_identity(Reduction reduction, DType type, Tensor& y, size_t index) {
  if (reduction != Reduction::Min && reduction != Reduction::Max) {
    store_int(y.type(), y.raw(), index, reduction == Reduction::Product ? 1 : 0);
  } else if (!is_integral(type)) {
    store_double(y.type(), y.raw(), index, reduction == Reduction::Min ? INFINITY : -INFINITY);
  } else {
    const bool is_signed = is_in(type, kSigned);
    const uint64_t largest =
        type == DType::Bool ? 1 : UINT64_MAX >> (64 - bits_of(type) + is_signed);
    const uint64_t smallest = is_signed ? ~largest : 0;
    store_bits(y.type(), y.raw(), index, reduction == Reduction::Min ? largest : smallest);
  }
}

// For doubles and 64-bit integers. The axis is not empty.
void reduce_wide(BinaryKind kind, const Tensor& x, Tensor& y, AxisSplit split) {
  const auto* element = reinterpret_cast<const int64_t*>(x.raw());
  auto* totals = reinterpret_cast<int64_t*>(y.raw());
  for (size_t outer = 0; outer < split.outer; ++outer, totals += split.inner) {
    for (size_t position = 0; position < split.length; ++position) {
      for (int64_t* total = totals; total != totals + split.inner; ++total, ++element) {
        *total = position == 0 ? *element : evaluate(kind, x.type(), *total, *element);
      }
    }
  }
}

// Reduces the run of neighbouring axes that has the most elements, and takes it out of `axes`.
Tensor reduce_longest_run(const RunCall& call, Reduction reduction, const Tensor& x,
                          AxisSet& axes) {
  const Shape& shape = x.shape();
  AxisSet run = 0;
  AxisSplit split{x.size(), 1, 1};
  for (size_t first = 0, last = 0; first < shape.size(); first = ++last) {
    while (last < shape.size() && (has_axis(axes, last) || shape[last] == 1)) ++last;
    if (shape.count(first, last) <= split.length) continue;
    run = axis_range(first, last);
    split = split_at(shape, first, last);
  }
  axes &= ~run;
  Tensor y = call.temporary(x.type(), reduced_shape(shape, run));
  if (x.type() == DType::Float32) {
    reduce_axis(reduction, x.data<float>(), y.data<float>(), split, call.workspace());
  } else {
    reduce_wide(joining(reduction), x, y, split);
  }
  return y;
}

}  // namespace

Tensor reduced(const RunCall& call, Reduction reduction, const Tensor& x, AxisSet axes) {
  DType working = working_type(x.type());
  if (working == DType::Float32 && reduction == Reduction::Product) working = DType::Float64;
  const Shape shape = reduced_shape(x.shape(), axes);
  if (x.size() == 0) {
    Tensor y = call.temporary(working, shape);
    for (size_t i = 0; i < y.size(); ++i) store_identity(reduction, x.type(), y, i);
    return y;
  }
  Tensor y = call.converted(x, working);
  if (working != DType::Float32 && reduction == Reduction::SumSquare) {
    y = combined(call, BinaryKind::Mul, y, y);
  } else if (working != DType::Float32 && reduction == Reduction::SumAbs) {
    y = call.temporary(working, x.shape());
    map(call, {UnaryFunction::Kind::Abs}, x, y);
  }
  do {
    y = reduce_longest_run(call, reduction, y, axes);
    if (joining(reduction) == BinaryKind::Add) reduction = Reduction::Sum;
  } while (y.shape() != shape);
  return y;
}

Tensor averaged(const RunCall& call, Reduction reduction, const Tensor& x, AxisSet axes) {
  Tensor y = reduced(call, reduction, x, axes);
  // The mean of nothing is NaN, or 0 among the integers.
  if (y.size() == 0 || (x.size() == 0 && is_integral(y.type()))) return y;
  const size_t count = x.size() / y.size();
  combine(call, BinaryKind::Div, y, filled_scalar(call, y.type(), count), y);
  return y;
}

}  // namespace onnxlet
