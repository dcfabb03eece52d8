// Layer and RMS normalization of a row.
#pragma once

#include <cstddef>

namespace onnxlet {

struct RowNormalization {
  const float* scale;
  const float* bias;  // may be null
  float epsilon;
  bool is_centered;  // false for RMS normalization, which takes the mean to be 0
};

struct RowStatistics {
  float mean;
  float inverse_deviation;
};

// Whether the rounding errors of a float32 sum would show in (x - mean) / sqrt(variance).
inline bool is_mean_rough(float mean, float variance) { return mean * mean > 65536 * variance; }

// y may be x. The variance takes a pass of its own, so a large mean costs no digits. All arrays but
// y are over-read by up to a vector.
RowStatistics normalize_row(const RowNormalization& how, const float* x, float* y, size_t count);

}  // namespace onnxlet
