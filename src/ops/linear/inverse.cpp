// onnxruntime's Inverse, which stands for torch.inverse.
#include <algorithm>
#include <cmath>

#include "ops/op.h"

namespace onnxlet {
namespace {

// By Gauss-Jordan elimination with partial pivoting, which overwrites the matrix. A singular one
// gives infinities and NaN.
void invert(double* matrix, double* inverse, size_t order) {
  const size_t end = order * order;
  for (size_t i = 0; i < end; ++i) inverse[i] = i % (order + 1) == 0 ? 1 : 0;
  for (size_t step = 0, top = 0; step < order; ++step, top += order) {
    size_t best = top;
    for (size_t row = top; row < end; row += order) {
      if (std::abs(matrix[row + step]) > std::abs(matrix[best + step])) best = row;
    }
    const double pivot = matrix[best + step];
    for (double* side : {matrix, inverse}) {
      for (size_t i = 0; i < order; ++i) {
        std::swap(side[top + i], side[best + i]);
        side[top + i] /= pivot;
      }
    }
    for (size_t row = 0; row < end; row += order) {
      if (row == top) continue;
      const double factor = matrix[row + step];
      for (size_t i = step; i < order; ++i) matrix[row + i] -= factor * matrix[top + i];
      for (size_t i = 0; i < order; ++i) inverse[row + i] -= factor * inverse[top + i];
    }
  }
}

class Inverse final : public Op {
 public:
  explicit Inverse(NodeReader& /*node*/) {}

  void reshape(ReshapeCall& call) override {
    const Shape& shape = call.shape(0);
    require(shape.size() >= 2 && shape[shape.size() - 2] == shape.back(),
            "shape {} is not that of square matrices", shape);
    call.declare(0, call.type(0), shape);
  }

  void run(RunCall& call) override {
    std::vector<double> matrices = to_doubles(call.input(0));
    Tensor& y = call.output();
    const size_t order = y.dim(-1);
    for (size_t first = 0; first < y.size(); first += order * order) {
      invert(matrices.data() + first, y.data<double>() + first, order);
    }
  }
};

constexpr OpRow kRows[] = {
    {"com.microsoft.Inverse", {1}, {1, 1}, kFloats, make<Inverse>, kFloatsAsDouble},
};

}  // namespace

OpRows inverse_ops() { return kRows; }

}  // namespace onnxlet
