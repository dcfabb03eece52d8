// The conversions of ops/conversion.h that WGSL lacks, all by bits.
#include integers

// Rounding to odd keeps what a second rounding, to a narrower float, needs to be right.
fn wide_to_float(x: vec2u, is_signed: bool, rounds_to_odd: bool) -> f32 {
  if (wide_is_zero(x)) { return 0; }
  let size = wide_abs(x, is_signed);
  let zeros = select(countLeadingZeros(size.y), 32 + countLeadingZeros(size.x), size.y == 0);
  let raised = wide_shift_left(size, vec2(zeros, 0));
  let leading = (raised.y >> 1) | u32(((raised.y & 1) | raised.x) != 0);
  let odd = (leading >> 7) | u32((leading & 127) != 0);
  let digits = select(shift_rounding(leading, 7), odd, rounds_to_odd);
  return from_bits((u32(wide_is_negative(x, is_signed)) << 31) + ((189 - zeros) << 23) + digits);
}

// Cuts toward zero, and saturates. NaN gives 0, and negative numbers always give an int64.
fn float_to_wide(x: f32, is_signed: bool) -> vec2u {
  let exponent = exponent_field(x) - 127;
  if (is_nan(x) || exponent < 0) { return vec2u(); }
  if (has_minus_sign(x) && exponent >= 63) { return vec2(0, 0x80000000u); }
  if (exponent >= select(64, 63, is_signed)) { return vec2(~0u, ~0u >> u32(is_signed)); }
  let size = wide_shift_right(vec2(0, significand(x) << 8), wide_of(63 - exponent), false);
  return select(size, wide_negate(size), has_minus_sign(x));
}

struct Float8Layout { fraction_bits: u32, bias: u32, largest_code: u32 }

// The last two are the values of the code after the largest, and of the code 0x80.
fn from_float8(bits: u32, form: Float8Layout, past_largest: f32, minus_zero: f32) -> f32 {
  let code = bits & 0x7f;
  let exponent = max(code >> form.fraction_bits, 1);
  let digits = code - ((exponent - 1) << form.fraction_bits);
  var size = f32(digits) * from_bits((127 + exponent - form.bias - form.fraction_bits) << 23);
  if (code > form.largest_code) {
    size = select(not_a_number(), past_largest, code == form.largest_code + 1);
  }
  return select(with_sign_of(size, from_bits(bits << 24)), minus_zero, bits == 0x80);
}

// The last three are the codes for NaN, for what is too large, and for -0.
fn to_float8(x: f32, form: Float8Layout, nan: u32, overflow: u32, minus_zero: u32) -> u32 {
  let minus = u32(has_minus_sign(x)) << 7;
  let exponent = exponent_field(x) - 127 + i32(form.bias);
  let places = min(23 - form.fraction_bits + u32(max(1 - exponent, 0)), 25);
  let code = (u32(max(exponent - 1, 0)) << form.fraction_bits) +
             shift_rounding(significand(x), places);
  if (code > form.largest_code) { return minus | select(overflow, nan, is_nan(x)); }
  return select(minus | code, minus & minus_zero, code == 0);
}
