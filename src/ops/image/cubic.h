// Cubic interpolation.
#pragma once

#include <cmath>

namespace onnxlet {

// The weight of a sample at this distance, by Keys's cubic with the coefficient `a`.
inline double cubic_weight(double distance, double a) {
  const double x = std::abs(distance);
  if (x < 1) return ((a + 2) * x - (a + 3)) * x * x + 1;
  return x < 2 ? a * (x - 1) * (x - 2) * (x - 2) : 0;
}

}  // namespace onnxlet
