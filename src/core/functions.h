// The elementwise functions as data, which nodes carry and any device can compute.
#pragma once

#include <cstdint>
#include <optional>

namespace onnxlet {

// A function of one float that a product can apply to its output.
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

  bool operator==(const Activation&) const = default;
  explicit operator bool() const { return kind != Kind::None; }

  // Kernels apply the first kinds by themselves, and know nothing of `scale` and `shift`.
  bool takes_affine() const { return kind > Kind::Clip; }

  Kind kind = Kind::None;
  float alpha = 0;
  float beta = 0;
  // The result is scale * function(x) + shift.
  float scale = 1;
  float shift = 0;
};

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

inline std::optional<Activation> as_activation(const UnaryFunction& function) {
  using Kind = UnaryFunction::Kind;
  if (function.kind == Kind::Identity || function.kind > Kind::Mish) return {};
  return Activation{static_cast<Activation::Kind>(function.kind), function.alpha, function.beta};
}

enum class BinaryKind : uint8_t {
  Add,
  Sub,
  Mul,
  Div,
  Min,  // NaN if either is, as is Max
  Max,
  PRelu,
  Pow,
  Atan2,
  Mod,   // with the sign of the divisor
  Fmod,  // with the sign of the dividend
  ShiftLeft,
  ShiftRight,
  And,
  Or,
  Xor,
  Equal,
  Less,
  LessOrEqual,
};

constexpr bool is_bitwise(BinaryKind kind) {
  return kind >= BinaryKind::And && kind <= BinaryKind::Xor;
}
constexpr bool is_comparison(BinaryKind kind) { return kind >= BinaryKind::Equal; }

}  // namespace onnxlet
