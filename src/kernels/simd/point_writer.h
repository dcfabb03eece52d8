// Stores a polynomial's values at one point after another. Only kernel sources include this.
#pragma once

#include "kernels/simd/registers.h"

namespace onnxlet::simd {

template <class Element>
struct PointWriter {
  template <class Vector>
  ONNXLET_INLINE void put(Vector value) {
    pin(next);
    store(next, value);
    next += step;
  }

  // At a point and at its negative, from the sums of the even and of the odd terms.
  template <class Vector>
  ONNXLET_INLINE void put_pair(Vector even, Vector odd) {
    put(even + odd);
    put(even - odd);
  }

  Element* next;
  size_t step;
};

}  // namespace onnxlet::simd
