// Functions of one float that GEMM and convolution can apply to their output.
#pragma once

#include <cstddef>
#include <cstdint>

namespace onnxlet {

struct Activation {
  enum class Kind : uint8_t {
    None,
    Relu,
    Clip,         // to [alpha, beta]
    LeakyRelu,    // alpha * x below zero
    HardSigmoid,  // alpha * x + beta, clipped to [0, 1]
    HardSwish,    // x * HardSigmoid(x), with the same alpha and beta
    Sigmoid,
    Swish,  // x * Sigmoid(alpha * x); SiLU when alpha is 1
    Tanh,
    Gelu,
    GeluTanh,
    Mish,
  };

  // Kernels apply the first kinds by themselves, and know nothing of `scale` and `shift`.
  bool takes_affine() const { return kind > Kind::Clip; }

  Kind kind = Kind::None;
  float alpha = 0;
  float beta = 0;
  // The result is scale * function(x) + shift.
  float scale = 1;
  float shift = 0;
};

// y may be x.
void activate(const Activation& activation, const float* x, float* y, size_t count);

}  // namespace onnxlet
