#include "kernels/elementwise/gates.h"

#include "kernels/simd/simd.h"

namespace onnxlet {

using namespace simd;

namespace {

template <class Compute>
ONNXLET_INLINE void fill(float* y, size_t count, Compute compute) {
  for (size_t i = 0; i < count; i += 4) {
    const f32x4 result = compute(i);
    if (i + 4 <= count) {
      store(y + i, result);
    } else {
      store_partial(y + i, result, count - i);
    }
  }
}

}  // namespace

void gate(const float* a, const float* b, const float* c, float* y, size_t count) {
  fill(y, count, [&](size_t i) {
    const f32x4 product = load(a + i) * load(b + i);
    return c ? product + load(c + i) : product;
  });
}

void blend(const float* share, const float* a, const float* b, float* y, size_t count) {
  fill(y, count, [&](size_t i) {
    return madd(load(share + i), load(b + i), (1.0F - load(share + i)) * load(a + i));
  });
}

}  // namespace onnxlet
