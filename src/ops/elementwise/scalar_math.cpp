#include "ops/elementwise/scalar_math.h"

#include <bit>
#include <cmath>
#include <numbers>

namespace onnxlet {
namespace {

using Unary = UnaryFunction::Kind;

// A NaN in x stays, and `high` wins over `low`.
double clip(double x, double low, double high) {
  x = x < low ? low : x;
  return high < x ? high : x;
}

double sigmoid(double x) { return 1 / (1 + std::exp(-x)); }

double softplus(double x) { return (x < 0 ? 0 : x) + std::log1p(std::exp(-std::fabs(x))); }

double floored_remainder(double a, double b) {
  const double rest = std::fmod(a, b);
  if (rest == 0) return std::copysign(0.0, b);
  return (rest < 0) != (b < 0) ? rest + b : rest;
}

uint64_t power(uint64_t base, uint64_t exponent) {
  uint64_t result = 1;
  for (; exponent != 0; exponent >>= 1, base *= base) {
    if ((exponent & 1) != 0) result *= base;
  }
  return result;
}

int64_t divide(BinaryKind kind, int64_t a, int64_t b, bool is_unsigned) {
  if (b == 0) return 0;
  const auto dividend = static_cast<uint64_t>(a);
  const auto divisor = static_cast<uint64_t>(b);
  // INT64_MIN / -1 would trap.
  const uint64_t quotient = is_unsigned ? dividend / divisor : b == -1 ? -dividend : a / b;
  if (kind == BinaryKind::Div) return static_cast<int64_t>(quotient);
  const auto rest = static_cast<int64_t>(dividend - quotient * divisor);
  const bool has_wrong_sign = !is_unsigned && rest != 0 && (rest < 0) != (b < 0);
  return kind == BinaryKind::Mod && has_wrong_sign ? rest + b : rest;
}

double on_reals(const UnaryFunction& function, double x) {
  const double alpha = function.alpha;
  const double beta = function.beta;
  switch (function.kind) {
    case Unary::Identity: break;
    case Unary::Relu: return x < 0 ? 0 : x;
    case Unary::Clip: return clip(x, alpha, beta);
    case Unary::LeakyRelu: return x < 0 ? alpha * x : x;
    case Unary::HardSigmoid: return clip(alpha * x + beta, 0, 1);
    case Unary::HardSwish: return x * clip(alpha * x + beta, 0, 1);
    case Unary::Sigmoid: return sigmoid(x);
    case Unary::Swish: return x * sigmoid(alpha * x);
    case Unary::Tanh: return std::tanh(x);
    case Unary::Gelu: return 0.5 * x * (1 + std::erf(x / std::numbers::sqrt2));
    case Unary::GeluTanh:
      return x * sigmoid(std::sqrt(8 / std::numbers::pi) * (x + 0.044715 * x * x * x));
    case Unary::Mish: return x * std::tanh(softplus(x));
    case Unary::Neg: return -x;
    case Unary::Abs: return std::fabs(x);
    case Unary::Sqrt: return std::sqrt(x);
    case Unary::Reciprocal: return 1 / x;
    case Unary::Floor: return std::floor(x);
    case Unary::Ceil: return std::ceil(x);
    case Unary::Round: return std::nearbyint(x);
    case Unary::Exp: return std::exp(x);
    case Unary::Log: return std::log(x);
    case Unary::Erf: return std::erf(x);
    case Unary::Sin: return std::sin(x);
    case Unary::Cos: return std::cos(x);
    case Unary::Softplus: return softplus(x);
    case Unary::Selu: return beta * (x < 0 ? alpha * std::expm1(x) : x);
    case Unary::Square: return x * x;
    case Unary::Cube: return std::pow(x, 3);
    case Unary::HalfPower: return std::pow(x, 0.5);
    case Unary::IsNaN: return std::isnan(x) ? 1 : 0;
    case Unary::IsInf: return !std::isinf(x) ? 0 : x > 0 ? alpha : beta;
    case Unary::Sign: return x > 0 ? 1 : x < 0 ? -1 : std::fabs(x);
    case Unary::Softsign: return x / (1 + std::fabs(x));
    case Unary::Celu: return x < 0 ? alpha * std::expm1(x / alpha) : x;
    case Unary::ThresholdedRelu: return x > alpha ? x : 0;
    case Unary::Shrink: return x < -alpha ? x + beta : x > alpha ? x - beta : 0;
    case Unary::Tan: return std::tan(x);
    case Unary::Asin: return std::asin(x);
    case Unary::Acos: return std::acos(x);
    case Unary::Atan: return std::atan(x);
    case Unary::Sinh: return std::sinh(x);
    case Unary::Cosh: return std::cosh(x);
    case Unary::Asinh: return std::asinh(x);
    // musl's gives a number for some large negative arguments.
    case Unary::Acosh: return x < 1 ? NAN : std::acosh(x);
    case Unary::Atanh: return std::atanh(x);
    case Unary::InverseRoot: return 1 / std::sqrt(x + alpha);
    case Unary::FiniteOrZero: return std::isfinite(x) ? x : 0;
    case Unary::OneIfZero: return x == 0 ? 1 : x;
  }
  return x;
}

double on_reals(BinaryKind kind, double a, double b) {
  switch (kind) {
    case BinaryKind::Add: return a + b;
    case BinaryKind::Sub: return a - b;
    case BinaryKind::Mul: return a * b;
    case BinaryKind::Div: return a / b;
    case BinaryKind::Min: return b < a || std::isnan(b) ? b : a;
    case BinaryKind::Max: return b > a || std::isnan(b) ? b : a;
    case BinaryKind::PRelu: return a < 0 ? a * b : a;
    case BinaryKind::Pow: return std::pow(a, b);
    case BinaryKind::Atan2: return std::atan2(a, b);
    case BinaryKind::Mod: return floored_remainder(a, b);
    case BinaryKind::Fmod: return std::fmod(a, b);
    case BinaryKind::Equal: return a == b ? 1 : 0;
    case BinaryKind::Less: return a < b ? 1 : 0;
    case BinaryKind::LessOrEqual: return a <= b ? 1 : 0;
    default: return NAN;
  }
}

int64_t on_integers(Unary kind, int64_t x, bool is_unsigned) {
  const bool is_negative = x < 0 && !is_unsigned;
  if (kind == Unary::Relu) return is_negative ? 0 : x;
  if (kind == Unary::Sign) return is_negative ? -1 : x != 0 ? 1 : 0;
  return kind == Unary::Neg || is_negative ? static_cast<int64_t>(-static_cast<uint64_t>(x)) : x;
}

int64_t on_integers(BinaryKind kind, int64_t a, int64_t b, bool is_unsigned) {
  const auto x = static_cast<uint64_t>(a);
  const auto y = static_cast<uint64_t>(b);
  const bool is_less = is_unsigned ? x < y : a < b;
  const bool is_negative = a < 0 && !is_unsigned;
  switch (kind) {
    case BinaryKind::Add: return static_cast<int64_t>(x + y);
    case BinaryKind::Sub: return static_cast<int64_t>(x - y);
    case BinaryKind::Mul: return static_cast<int64_t>(x * y);
    case BinaryKind::Div:
    case BinaryKind::Mod:
    case BinaryKind::Fmod: return divide(kind, a, b, is_unsigned);
    case BinaryKind::Min: return is_less ? a : b;
    case BinaryKind::Max: return is_less ? b : a;
    case BinaryKind::PRelu: return is_negative ? static_cast<int64_t>(x * y) : a;
    case BinaryKind::Pow:
      return b < 0 && !is_unsigned && a != 1 && a != -1 ? 0 : static_cast<int64_t>(power(x, y));
    case BinaryKind::ShiftLeft: return y < 64 ? static_cast<int64_t>(x << y) : 0;
    case BinaryKind::ShiftRight:
      if (is_negative) return y < 64 ? a >> y : -1;
      return y < 64 ? static_cast<int64_t>(x >> y) : 0;
    case BinaryKind::And: return a & b;
    case BinaryKind::Or: return a | b;
    case BinaryKind::Xor: return a ^ b;
    case BinaryKind::Equal: return a == b ? 1 : 0;
    case BinaryKind::Less: return is_less ? 1 : 0;
    case BinaryKind::LessOrEqual: return is_less || a == b ? 1 : 0;
    case BinaryKind::Atan2: break;
  }
  return 0;
}

}  // namespace

int64_t evaluate(const UnaryFunction& function, DType type, int64_t x) {
  if (type != DType::Float64) return on_integers(function.kind, x, type == DType::Uint64);
  return std::bit_cast<int64_t>(on_reals(function, std::bit_cast<double>(x)));
}

int64_t evaluate(BinaryKind kind, DType type, int64_t a, int64_t b) {
  if (type != DType::Float64) return on_integers(kind, a, b, type == DType::Uint64);
  return std::bit_cast<int64_t>(on_reals(kind, std::bit_cast<double>(a), std::bit_cast<double>(b)));
}

bool takes_integers(Unary kind) {
  return kind == Unary::Relu || kind == Unary::Neg || kind == Unary::Abs || kind == Unary::Sign;
}

bool divides_by_zero(BinaryKind kind, DType type, int64_t b) {
  if (type == DType::Float64) return false;
  return b == 0 && (kind == BinaryKind::Div || kind == BinaryKind::Mod || kind == BinaryKind::Fmod);
}

}  // namespace onnxlet
