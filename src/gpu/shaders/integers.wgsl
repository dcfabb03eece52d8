// The integer functions of core/functions.h, on 64 bits with the low word first. Narrower integers
// are widened for them, as on the CPU, and a compiler drops the high words that nothing reads.
#include bits

fn wide_of(x: i32) -> vec2u { return vec2(u32(x), u32(x >> 31)); }
fn wide_is_zero(x: vec2u) -> bool { return (x.x | x.y) == 0; }
fn wide_is_negative(x: vec2u, is_signed: bool) -> bool { return is_signed && i32(x.y) < 0; }

fn wide_add(a: vec2u, b: vec2u) -> vec2u { return a + b + vec2(0, u32(a.x + b.x < a.x)); }
fn wide_subtract(a: vec2u, b: vec2u) -> vec2u { return a - b - vec2(0, u32(a.x < b.x)); }
fn wide_negate(x: vec2u) -> vec2u { return wide_subtract(vec2u(), x); }

fn wide_multiply(a: vec2u, b: vec2u) -> vec2u {
  return full_product(a.x, b.x) + vec2(0, a.x * b.y + a.y * b.x);
}

fn wide_abs(x: vec2u, is_signed: bool) -> vec2u {
  return select(x, wide_negate(x), wide_is_negative(x, is_signed));
}

fn wide_sign(x: vec2u, is_signed: bool) -> vec2u {
  return wide_of(select(i32(!wide_is_zero(x)), -1, wide_is_negative(x, is_signed)));
}

fn wide_less(a: vec2u, b: vec2u, is_signed: bool) -> bool {
  return select(select(a.y < b.y, i32(a.y) < i32(b.y), is_signed), a.x < b.x, a.y == b.y);
}

fn wide_at_most(a: vec2u, b: vec2u, is_signed: bool) -> bool {
  return !wide_less(b, a, is_signed);
}

fn wide_min(a: vec2u, b: vec2u, is_signed: bool) -> vec2u {
  return select(b, a, wide_less(a, b, is_signed));
}

fn wide_max(a: vec2u, b: vec2u, is_signed: bool) -> vec2u {
  return select(a, b, wide_less(a, b, is_signed));
}

fn wide_prelu(x: vec2u, slope: vec2u, is_signed: bool) -> vec2u {
  return select(x, wide_multiply(x, slope), wide_is_negative(x, is_signed));
}

fn wide_shift_left(x: vec2u, places: vec2u) -> vec2u {
  if (places.y != 0 || places.x >= 64) { return vec2u(); }
  let by = places.x & 31;
  let near = vec2(x.x << by, (x.y << by) | ((x.x >> 1) >> (31 - by)));
  return select(near, vec2(0, near.x), places.x >= 32);
}

fn wide_shift_right(x: vec2u, places: vec2u, is_signed: bool) -> vec2u {
  let filling = vec2(select(0, 0xffffffffu, wide_is_negative(x, is_signed)));
  if (places.y != 0 || places.x >= 64) { return filling; }
  let by = places.x & 31;
  let bits = x ^ filling;
  let near = vec2((bits.x >> by) | ((bits.y << 1) << (31 - by)), bits.y >> by);
  return select(near, vec2(near.y, 0), places.x >= 32) ^ filling;
}

fn unsigned_quotient(a: vec2u, b: vec2u) -> vec2u {
  if ((a.y | b.y) == 0) { return vec2(a.x / b.x, 0); }
  // The dividend leaves `bits` at the top as the quotient enters at the bottom.
  var bits = a;
  var rest = vec2u();
  for (var i = 0; i < 64; i++) {
    rest = wide_add(rest, rest) | vec2(bits.y >> 31, 0);
    bits = wide_add(bits, bits);
    if (!wide_less(rest, b, false)) {
      rest = wide_subtract(rest, b);
      bits.x |= 1;
    }
  }
  return bits;
}

fn wide_divide(a: vec2u, b: vec2u, is_signed: bool) -> vec2u {
  let quotient = unsigned_quotient(wide_abs(a, is_signed), wide_abs(b, is_signed));
  return select(quotient, wide_negate(quotient), wide_is_negative(a ^ b, is_signed));
}

fn wide_fmod(a: vec2u, b: vec2u, is_signed: bool) -> vec2u {
  return wide_subtract(a, wide_multiply(wide_divide(a, b, is_signed), b));
}

fn wide_mod(a: vec2u, b: vec2u, is_signed: bool) -> vec2u {
  let rest = wide_fmod(a, b, is_signed);
  let has_wrong_sign = !wide_is_zero(rest) && wide_is_negative(rest ^ b, is_signed);
  return select(rest, wide_add(rest, b), has_wrong_sign);
}

// `is_signed` tells of the exponent.
fn wide_pow(base: vec2u, exponent: vec2u, is_signed: bool) -> vec2u {
  let is_unit = all(wide_abs(base, true) == vec2(1, 0));
  if (wide_is_negative(exponent, is_signed) && !is_unit) { return vec2u(); }
  var result = vec2u(1, 0);
  var factor = base;
  for (var rest = exponent; !wide_is_zero(rest); rest = wide_shift_right(rest, vec2(1, 0), false)) {
    if ((rest.x & 1) != 0) { result = wide_multiply(result, factor); }
    factor = wide_multiply(factor, factor);
  }
  return result;
}
