#include "ops/normalization/moments.h"

#include "kernels/reduction/normalize.h"
#include "ops/elementwise/elementwise.h"

namespace onnxlet {

Moments::Moments(const RunCall& call, const Tensor& x, AxisSet axes, float epsilon, Tensor& y)
    : mean(averaged(call, Reduction::Sum, x, axes)) {
  combine(call, BinaryKind::Sub, x, mean, y);
  variance = averaged(call, Reduction::SumSquare, y, axes);
  if (mean.type() != DType::Float32) return;
  const float* means = mean.data<float>();
  const float* variances = variance.data<float>();
  bool is_rough = false;
  for (size_t i = 0; i < mean.size(); ++i)
    is_rough |= is_mean_rough(means[i], variances[i] + epsilon);
  if (!is_rough) return;
  const Tensor error = averaged(call, Reduction::Sum, y, axes);
  combine(call, BinaryKind::Add, mean, error, mean);
  combine(call, BinaryKind::Sub, y, error, y);
  variance = averaged(call, Reduction::SumSquare, y, axes);
}

}  // namespace onnxlet
