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
  return exp2_in_range(select(distance < -60.0F, splat(-127.0F), distance * kLog2e));
}

// Rounds `count` up to whole vectors.
void cap_scores(float softcap, float* scores, size_t count);

// Masks one query's scores, which lie `step` apart and start at `keys.begin`.
void mask_scores(const ScoreMask& mask, size_t batch, size_t head, size_t query, KeyRange keys,
                 float* scores, size_t step);

void attend_in_blocks(const Attention& attention, Workspace& workspace);

}  // namespace onnxlet
