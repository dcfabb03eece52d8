// Turns a function of four floats into one of an array.
#pragma once

#include "kernels/simd/simd.h"

namespace onnxlet::simd {

// Covers a multiple of four floats. y may be x.
using VectorLoop = void (*)(const float* x, float* y, size_t count, float alpha, float beta);

// `Function` is a lambda of x, or of x, alpha and beta.
template <class Function>
constexpr VectorLoop vector_loop(Function /*function*/) {
  return [](const float* x, float* y, size_t count, float alpha, float beta) {
    const f32x4 alphas = splat(alpha);
    const f32x4 betas = splat(beta);
#pragma GCC unroll 1
    for (const float* end = x + count; x != end; x += 4, y += 4) {
      if constexpr (requires { Function()(alphas); }) {
        store(y, Function()(load(x)));
      } else {
        store(y, Function()(load(x), alphas, betas));
      }
    }
  };
}

// For any count. The last few floats go through the same loop, so that its body exists once.
inline void run_vector_loop(VectorLoop loop, const float* x, float* y, size_t count, float alpha,
                            float beta) {
  const size_t rest = count % 4;
  const size_t whole = count - rest;
  loop(x, y, whole, alpha, beta);
  if (rest == 0) return;
  float last[4] = {x[whole], x[whole + rest / 2], x[count - 1], x[whole]};
  loop(last, last, 4, alpha, beta);
  store_partial(y + whole, load(last), rest);
}

}  // namespace onnxlet::simd
