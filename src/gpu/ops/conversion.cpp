#include "gpu/ops/conversion.h"

#include <bit>
#include <cmath>

namespace onnxlet::gpu {
namespace {

bool is_read_as_i32(DType type) {
  return is_in(type, kSigned | types(DType::Int4, DType::Int2)) && type != DType::Int64;
}

// The codes of a few numbers tell all of a layout.
std::string layout_of(Formula& formula, DType type) {
  const uint32_t one = encode_minifloat(type, 1);
  const auto fraction_bits = std::countr_zero(encode_minifloat(type, 2) - one);
  return format("Float8Layout({}, {}, {})", formula.word(fraction_bits),
                formula.word(one >> fraction_bits), formula.word(encode_minifloat(type, INFINITY)));
}

std::string from_float8(Formula& formula, std::string_view value, DType type) {
  const auto value_of = [&](uint32_t code) {
    return formula.number(static_cast<float>(decode_minifloat(type, code)));
  };
  return formula.let(format("from_float8({}, {}, {}, {})", value, layout_of(formula, type),
                            value_of(encode_minifloat(type, INFINITY) + 1), value_of(0x80)));
}

std::string to_float8(Formula& formula, std::string_view value, DType type, Rounding rounding) {
  const auto code_of = [&](double x) { return formula.word(encode_minifloat(type, x, rounding)); };
  return formula.let(format("to_float8({}, {}, {}, {}, {})", value, layout_of(formula, type),
                            code_of(NAN), code_of(INFINITY), code_of(-0.0)));
}

std::string widened(std::string_view value, DType from) {
  if (bits_of(from) == 64) return std::string(value);
  return format(is_read_as_i32(from) ? "wide_of({})" : "vec2u({}, 0)", value);
}

std::string narrowed(std::string_view value, DType to) {
  if (bits_of(to) == 64) return std::string(value);
  if (to == DType::Bool) return format("u32(!wide_is_zero({}))", value);
  return format(is_read_as_i32(to) ? "i32({}.x)" : "{}.x", value);
}

// As an f32, on its way to the type `to`.
std::string as_float(Formula& formula, std::string_view value, DType from, DType to) {
  if (is_in(from, kReals)) return std::string(value);
  if (is_in(from, kFloat8s)) return from_float8(formula, value, from);
  if (bits_of(from) < 32) return formula.let(format("f32({})", value));
  return formula.let(format("wide_to_float({}, {}, {})", widened(value, from), wgsl_is_signed(from),
                            to == DType::Float32 ? "false" : "true"));
}

}  // namespace

std::string cast(Formula& formula, std::string_view value, DType from, DType to,
                 Rounding rounding) {
  if (is_in(to, kPacked)) decline(format("its shader does not give {}", to).c_str());
  if (is_integral(from) && is_integral(to)) return formula.let(narrowed(widened(value, from), to));
  std::string real = as_float(formula, value, from, to);
  if (is_in(to, kReals)) return real;
  if (is_in(to, kFloat8s)) return to_float8(formula, real, to, rounding);
  if (to == DType::Bool) return formula.let(format("u32(!is_zero({}))", real));
  return formula.let(narrowed(format("float_to_wide({}, {})", real, wgsl_is_signed(to)), to));
}

}  // namespace onnxlet::gpu
