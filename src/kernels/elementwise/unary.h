// Functions of one number.
#pragma once

#include "kernels/elementwise/activation.h"

namespace onnxlet {

struct UnaryFunction {
  enum class Kind : uint8_t {
    // These are the activations, in their order.
    Identity,
    Relu,
    Clip,
    LeakyRelu,
    HardSigmoid,
    HardSwish,
    Sigmoid,
    Swish,
    Tanh,
    Gelu,
    GeluTanh,
    Mish,

    Neg,
    Abs,
    Sqrt,
    Reciprocal,
    Floor,
    Ceil,
    Round,
    Exp,
    Log,
    Erf,
    Sin,
    Cos,
    Softplus,
    Selu,  // beta * Elu(x, alpha)
    Square,
    Cube,
    HalfPower,    // unlike Sqrt at -0 and -infinity
    InverseRoot,  // of x + alpha
    Sign,
    Softsign,
    ThresholdedRelu,
    IsNaN,

    // These have no vector loop.
    IsInf,  // gives alpha for +infinity and beta for -infinity
    Celu,
    Shrink,  // lambd is alpha, and bias is beta
    Tan,
    Asin,
    Acos,
    Atan,
    Sinh,
    Cosh,
    Asinh,
    Acosh,
    Atanh,
    FiniteOrZero,
    OneIfZero,
  };

  bool has_vector_loop() const { return kind <= Kind::IsNaN; }

  Kind kind = Kind::Identity;
  float alpha = 0;
  float beta = 0;
};

inline UnaryFunction as_unary(const Activation& activation) {
  static_assert(static_cast<int>(Activation::Kind::Mish) ==
                static_cast<int>(UnaryFunction::Kind::Mish));
  return {static_cast<UnaryFunction::Kind>(activation.kind), activation.alpha, activation.beta};
}

// For a function that has a vector loop. y may be x.
void map_floats(const UnaryFunction& function, const float* x, float* y, size_t count);

}  // namespace onnxlet
