// What the two methods of attention share. Only their sources include this.
#pragma once

#include <cfloat>

#include "kernels/attention/attention.h"
#include "kernels/gemm/microkernel.h"
#include "kernels/simd/vector_math.h"

namespace onnxlet {

// How many tasks of this many queries repay being handed to another thread.
inline size_t tasks_per_grain(const Attention& a, size_t queries) {
  constexpr uint64_t kMultiplyAdds = 1 << 16;
  return kMultiplyAdds / (uint64_t{a.keys} * (a.depth + a.value_depth) * queries + 1) + 1;
}

// A row's largest score starts here and not at -infinity, so that masked scores give weights of 0.
inline constexpr float kLeastPeak = -FLT_MAX;

// The softmax weight of a score, given its distance from the row's largest.
ONNXLET_INLINE simd::f32x4 weight_of(simd::f32x4 distance) {
  using namespace simd;
  return exp2_in_range(select(distance < held(-60.0F), held(-127.0F), distance * held(kLog2e)));
}

// Rounds `count` up to whole vectors.
void cap_scores(float softcap, float* scores, size_t count);

// Masks one query's scores, which lie `step` apart and start at `keys.begin`.
void mask_scores(const ScoreMask& mask, size_t batch, size_t head, size_t query, KeyRange keys,
                 float* scores, size_t step);

// Query heads that share their keys go through them together, so that only the first waits for
// memory.
inline constexpr size_t kHeadsPerTask = 4;

// Keys or values, whose width is a multiple of four.
struct DenseRows {
  const float* data;
  size_t stride;
  size_t count;
  size_t width;
};

// `queries` and `scores` have a row for each head.
void score_dense_keys(size_t heads, const DenseRows& keys, Rows<const float> queries, float scale,
                      Rows<float> scores);

// Shows `add` the pieces of each head's weighted sum. `scratch` has room for heads + 1 values.
void mix_dense_values(size_t heads, const DenseRows& values, Rows<const float> weights,
                      float* scratch, FunctionRef<void(size_t head, const float* piece)> add);

void attend_in_blocks(const Attention& attention, Workspace& workspace);

}  // namespace onnxlet
