#include "core/minifloat.h"

#include <algorithm>
#include <cmath>

namespace onnxlet {
namespace {

// How a format spends its last codes.
enum class Specials : uint8_t {
  Ieee,          // the top exponent is infinity or NaN
  NanOnly,       // "fn": the top code is NaN
  UnsignedZero,  // "fnuz": the code of -0 is NaN
  None,
};

struct Format {
  int mantissa_bits;
  int bias;
  uint32_t largest;  // the code of the largest finite value
  Specials specials;
};

Format format_of(DType type) {
  switch (type) {
    case DType::Float16: return {10, 15, 0x7bff, Specials::Ieee};
    case DType::Bfloat16: return {7, 127, 0x7f7f, Specials::Ieee};
    case DType::Float8e4m3fn: return {3, 7, 0x7e, Specials::NanOnly};
    case DType::Float8e4m3fnuz: return {3, 8, 0x7f, Specials::UnsignedZero};
    case DType::Float8e5m2: return {2, 15, 0x7b, Specials::Ieee};
    case DType::Float8e5m2fnuz: return {2, 16, 0x7f, Specials::UnsignedZero};
    case DType::Float6e2m3: return {3, 1, 0x1f, Specials::None};
    case DType::Float6e3m2: return {2, 3, 0x1f, Specials::None};
    default: return {1, 1, 0x7, Specials::None};
  }
}

// float8e8m0 is a power of two, from 2^-127 to 2^127, or NaN.
uint32_t encode_exponent(double value, Rounding rounding) {
  constexpr int kNan = 255;
  if (std::isnan(value)) return kNan;
  value = std::fabs(value);
  if (value < 0x1p-127) return rounding.saturate ? 0 : kNan;
  if (value > 0x1p127) return rounding.saturate ? kNan - 1 : kNan;
  int exponent = 0;
  const double fraction = std::frexp(value, &exponent);
  int code = exponent + 126;
  if (rounding.mode == Rounding::Mode::Up && fraction > 0.5) ++code;
  if (rounding.mode == Rounding::Mode::Nearest && fraction >= 0.75) ++code;
  return code;
}

}  // namespace

double decode_minifloat(DType type, uint32_t bits) {
  if (type == DType::Float8e8m0) {
    return bits == 255 ? NAN : std::ldexp(1.0, static_cast<int>(bits) - 127);
  }
  const Format format = format_of(type);
  const uint32_t sign = 1U << (bits_of(type) - 1);
  const uint32_t code = bits & (sign - 1);
  if (format.specials == Specials::UnsignedZero && bits == sign) return NAN;
  const int exponent = std::max(static_cast<int>(code >> format.mantissa_bits), 1);
  const uint32_t significand = code - (static_cast<uint32_t>(exponent - 1) << format.mantissa_bits);
  double magnitude = std::ldexp(significand, exponent - format.bias - format.mantissa_bits);
  if (code > format.largest) {
    magnitude = format.specials == Specials::Ieee && code == format.largest + 1 ? INFINITY : NAN;
  }
  return (bits & sign) != 0 ? -magnitude : magnitude;
}

uint32_t encode_minifloat(DType type, double value, Rounding rounding) {
  if (type == DType::Float8e8m0) return encode_exponent(value, rounding);
  const Format format = format_of(type);
  const uint32_t sign_bit = 1U << (bits_of(type) - 1);
  const uint32_t sign = std::signbit(value) ? sign_bit : 0;
  uint32_t nan = sign_bit;
  if (format.specials == Specials::NanOnly) nan = sign | (format.largest + 1);
  if (format.specials == Specials::Ieee) {
    nan = sign | (format.largest + 1) | (1U << (format.mantissa_bits - 1));
  }
  if (std::isnan(value)) return nan;

  const double magnitude = std::min(std::fabs(value), 0x1p200);
  const int lowest = 1 - format.bias;
  const int exponent = magnitude == 0 ? lowest : std::max(std::ilogb(magnitude), lowest);
  // A significand that rounds up to the next power of two carries into the exponent.
  const double significand = std::nearbyint(std::ldexp(magnitude, format.mantissa_bits - exponent));
  const uint32_t code = (static_cast<uint32_t>(exponent - lowest) << format.mantissa_bits) +
                        static_cast<uint32_t>(significand);
  if (code <= format.largest) {
    return code == 0 && format.specials == Specials::UnsignedZero ? 0 : sign | code;
  }
  if (format.specials == Specials::None || (rounding.saturate && is_in(type, kFloat8s))) {
    return sign | format.largest;
  }
  return format.specials == Specials::Ieee ? sign | (format.largest + 1) : nan;
}

}  // namespace onnxlet
