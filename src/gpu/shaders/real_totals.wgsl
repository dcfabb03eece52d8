// The totals of floats: see totals.wgsl.
#include keys

fn pair(a: f32, b: f32) -> vec2u { return bitcast<vec2u>(vec2f(a, b)); }

// WGSL leaves these two open for all but positive finite numbers.
fn root_of(value: f32) -> f32 {
  return select(sqrt(value), value, !is_finite(value) || value == 0);
}
fn logarithm(value: f32) -> f32 {
  if (magnitude_bits(value) == 0) { return from_bits(0xff800000); }
  if (bitcast<i32>(value) < 0) { return not_a_number(); }
  return select(log(value), value, !is_finite(value));
}

#if ADD
// A total is a sum and what rounding took from it, which makes about 48 bits.

// The compiler cannot know that this changes nothing, so it cannot simplify the errors to zero.
fn opaque(value: f32) -> f32 { return from_bits(bitcast<u32>(value) ^ u32(p.zero)); }

fn lift(value: f32, place: i32) -> vec2u {
  if (p.term == SQUARE) { return pair(value * value, 0); }
  return pair(select(value, abs(value), p.term == MAGNITUDE), 0);
}
// No sum has this error. So it can stand for 0, and yet leave -0 as it is when joined with it.
fn nothing() -> vec2u { return vec2u(0, 1); }
fn join(first: vec2u, second: vec2u) -> vec2u {
  if (all(first == nothing())) { return second; }
  if (all(second == nothing()) || all(vec2(first.x, second.x) == vec2u(0x80000000))) {
    return first;
  }
  let a = bitcast<vec2f>(first);
  let b = bitcast<vec2f>(second);
  let sum = opaque(a.x + b.x);
  let from_b = opaque(sum - a.x);
  let lost = opaque(opaque(a.x - opaque(sum - from_b)) + opaque(b.x - from_b));
  let error = opaque(lost + (a.y + b.y));
  let high = opaque(sum + error);
  if (!is_finite(sum) || !is_finite(high)) { return pair(sum, 0); }
  return pair(high, error - opaque(high - sum));
}
fn lower(total: vec2u) -> f32 { return from_bits(total.x); }
#endif

#if MUL
// A total is a float from 1 to 2 in magnitude and an exponent, so that no partial product
// overflows. Zeros, infinities and NaN stand as they are.

fn is_scaled(value: f32) -> bool { return is_finite(value) && magnitude_bits(value) != 0; }

fn scaled(value: f32, exponent: i32) -> vec2u {
  if (!is_scaled(value)) { return pair(value, 0); }
  let is_subnormal = magnitude_bits(value) < 0x800000;
  let bits = select(magnitude_bits(value), bitcast<u32>(f32(magnitude_bits(value))), is_subnormal);
  let power = exponent + i32(bits >> 23) - select(127, 127 + 149, is_subnormal);
  let fraction = with_sign_of(from_bits((bits & 0x7fffff) | 0x3f800000), value);
  return vec2u(bitcast<u32>(fraction), u32(clamp(power, -0x20000000, 0x20000000)));
}

fn lift(value: f32, place: i32) -> vec2u { return scaled(value, 0); }
fn nothing() -> vec2u { return pair(1, 0); }
fn join(a: vec2u, b: vec2u) -> vec2u {
  return scaled(from_bits(a.x) * from_bits(b.x), i32(a.y + b.y));
}
fn lower(total: vec2u) -> f32 {
  let fraction = from_bits(total.x);
  if (!is_scaled(fraction)) { return fraction; }
  let biased = i32(total.y) + 127;
  let digits = total.x & 0x7fffff;
  var bits = select(0x7f800000, (u32(biased) << 23) | digits, biased < 255);
  if (biased < 1) { bits = shift_rounding(digits | 0x800000, u32(min(1 - biased, 25))); }
  return with_sign_of(from_bits(bits), fraction);
}
#endif

#if MAX
fn lift(value: f32, place: i32) -> vec2u { return pair(value, 0); }
fn nothing() -> vec2u { return vec2u(0xff800000, 0); }
fn join(a: vec2u, b: vec2u) -> vec2u { return extreme(a, b, float_key(b.x) > float_key(a.x)); }
fn lower(total: vec2u) -> f32 { return from_bits(total.x); }
#endif

#if MIN
fn lift(value: f32, place: i32) -> vec2u { return pair(value, 0); }
fn nothing() -> vec2u { return vec2u(0x7f800000, 0); }
fn join(a: vec2u, b: vec2u) -> vec2u { return extreme(a, b, float_key(b.x) < float_key(a.x)); }
fn lower(total: vec2u) -> f32 { return from_bits(total.x); }
#endif

// NaN wins over all.
fn extreme(a: vec2u, b: vec2u, b_is_better: bool) -> vec2u {
  return select(a, b, is_nan(from_bits(b.x)) || (b_is_better && !is_nan(from_bits(a.x))));
}

#if LOG_SUM_EXP
// A total is the largest element, and the sum of the exponentials of the elements less that one.

fn lift(value: f32, place: i32) -> vec2u { return pair(value, 1); }
fn nothing() -> vec2u { return vec2u(0xff800000, 0); }
fn join(a: vec2u, b: vec2u) -> vec2u {
  let high = extreme(a, b, float_key(b.x) > float_key(a.x));
  let top = bitcast<vec2f>(high);
  let other = bitcast<vec2f>(a ^ b ^ high);
  if (!is_finite(top.x) || !is_finite(other.x)) { return high; }
  return pair(top.x, top.y + other.y * exp(max(other.x - top.x, -104)));
}
fn lower(total: vec2u) -> f32 {
  let top = bitcast<vec2f>(total);
  return select(top.x, top.x + log(top.y), is_finite(top.x) && top.y != 1);
}
#endif

fn ended(total: vec2u, count: i32) -> f32 {
  var value = lower(total);
#if ADD
  // As on the CPU, where a reduction starts from 0.
  if (magnitude_bits(value) == 0) { value = 0; }
#endif
  if (p.ending == MEAN) { return select(value, value / f32(count), is_finite(value)); }
  if (p.ending == ROOT) { return root_of(value); }
  if (p.ending == LOG) { return logarithm(value); }
  return value;
}
