// Arithmetic that rounds as the CPU's does. In quantizing, the last bit of a float can decide
// between two integers.
#include bits

// The float nearest to x / y. WGSL's division may be 2.5 units in the last place off, so it only
// gives a guess, which the remainder in integers corrects.
fn quotient(x: f32, y: f32) -> f32 {
  const INFINITE = 0x7f800000u;
  let sign = (bitcast<u32>(x) ^ bitcast<u32>(y)) & 0x80000000u;
  let above = magnitude_bits(x);
  let below = magnitude_bits(y);
  if (min(above, below) == 0 || max(above, below) >= INFINITE) {
    if (above == below || max(above, below) > INFINITE) { return not_a_number(); }
    return from_bits(sign | select(0, INFINITE, above > below));
  }
  let top = float_parts(x);
  let bottom = float_parts(y);
  let is_less = top.significand < bottom.significand;
  let a = i32(top.significand << u32(is_less));
  let b = i32(bottom.significand);
  // 25 bits, of which the last is for rounding. The products wrap, but the remainder is small.
  var digits = i32(f32(a) / f32(b) * 0x1p24f);
  digits += i32(round(f32((a << 24) - digits * b) / f32(b)));
  let rest = (a << 24) - digits * b;
  // One more bit tells whether anything is left.
  let floored = u32(2 * (digits - i32(rest < 0)) + i32(rest != 0));
  let exponent = top.exponent - bottom.exponent - i32(is_less) + 127;
  let rounded = shift_rounding(floored, u32(clamp(3 - exponent, 2, 28)));
  return from_bits(sign | min((u32(clamp(exponent - 1, 0, 254)) << 23) + rounded, INFINITE));
}

// Keeps a compiler from fusing the product that it is given with a sum. A count's top bit is clear.
fn unfused(value: vec4f) -> vec4f {
  return bitcast<vec4f>(bitcast<vec4u>(value) ^ vec4(u32(p.count) >> 31));
}

// The nearest integer, with ties to even, as far as 2^17 on either side. NaN counts as low.
fn steps_in(value: f32) -> i32 {
  if (magnitude_bits(value) < 0x48000000u) { return i32(round_even(value)); }
  return select(-0x20000, 0x20000, bitcast<u32>(value) <= 0x7f800000u);
}

fn quotients(x: vec4f, y: f32) -> vec4f {
  return vec4(quotient(x.x, y), quotient(x.y, y), quotient(x.z, y), quotient(x.w, y));
}

fn steps_in_each(values: vec4f) -> vec4i {
  return vec4(steps_in(values.x), steps_in(values.y), steps_in(values.z), steps_in(values.w));
}
