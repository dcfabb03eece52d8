// Det.
#include <algorithm>
#include <cmath>

#include "ops/op.h"

namespace onnxlet {
namespace {

// By Gaussian elimination with partial pivoting, which overwrites the matrix.
double determinant(double* matrix, size_t order) {
  const double* end = matrix + order * order;
  double product = 1;
  for (size_t step = 0; step < order; ++step) {
    double* top = matrix + step * order;
    double* best = top;
    for (double* row = top; row != end; row += order) {
      if (std::abs(row[step]) > std::abs(best[step]) || std::isnan(row[step])) best = row;
    }
    std::swap_ranges(top + step, top + order, best + step);
    product *= best == top ? top[step] : -top[step];
    if (top[step] == 0) continue;
    for (double* row = top + order; row != end; row += order) {
      const double factor = row[step] / top[step];
      for (size_t i = step + 1; i < order; ++i) row[i] -= factor * top[i];
    }
  }
  return product + 0.0;  // a singular matrix gives 0, not -0
}

class Det final : public Op {
 public:
  explicit Det(NodeReader& /*node*/) {}

  void reshape(ReshapeCall& call) override {
    const Shape& shape = call.shape(0);
    require(shape.size() >= 2 && shape[shape.size() - 2] == shape.back(),
            "shape {} is not that of square matrices", shape);
    call.declare(0, call.type(0), shape.slice(0, shape.size() - 2));
  }

  void run(RunCall& call) override {
    std::vector<double> matrices = to_doubles(call.input(0));
    const size_t order = call.shape(0).back();
    Tensor& y = call.output();
    for (size_t i = 0; i < y.size(); ++i) {
      store_double(y.type(), y.raw(), i, determinant(matrices.data() + i * order * order, order));
    }
  }
};

constexpr OpRow kRows[] = {
    {"Det", {11}, {1, 1}, kFloats, make<Det>, kUnboundedTime},
};

}  // namespace

OpRows determinant_ops() { return kRows; }

}  // namespace onnxlet
