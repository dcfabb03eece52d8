// The circular functions of math.wgsl. WGSL's own sine is bounded only within one turn, and its
// inverse functions only to four digits.
#include bits

const QUARTER_TURN = 1.57079632679;

// An angle as a number of quarter turns, modulo 4, and a rest of at most an eighth of a turn.
struct ReducedAngle { quarters: u32, rest: f32 }

// The 32 bits of 2 / pi from this one on, where bit 32 is the first after the point.
fn quarters_per_radian(first: u32) -> u32 {
  const words = array(0u, 0xa2f9836eu, 0x4e441529u, 0xfc2757d1u, 0xf534ddc0u, 0xdb629599u,
                      0x3c439041u, 0xfe5163abu);
  let shift = first & 31;
  return (words[first >> 5] << shift) | ((words[(first >> 5) + 1] >> 1) >> (31 - shift));
}

// Multiplies |x| by 2 / pi in integers, leaving out the bits that give whole turns. So the rest
// keeps its digits for every float, and whatever a compiler does to float arithmetic.
fn reduce_angle(x: f32) -> ReducedAngle {
  if (!is_finite(x)) { return ReducedAngle(0, not_a_number()); }
  if (abs(x) < 0.785) { return ReducedAngle(0, abs(x)); }
  let first = u32(exponent_field(x) - 120);
  let digits = significand(x);
  let middle = full_product(digits, quarters_per_radian(first + 32));
  let low = middle.x + full_product(digits, quarters_per_radian(first + 64)).y;
  let high = digits * quarters_per_radian(first) + middle.y + u32(low < middle.x);
  let quarters = (high + 0x20000000u) >> 30;
  let rest = f32(i32(high - (quarters << 30))) + f32(low) * 0x1p-32;
  return ReducedAngle(quarters, rest * (QUARTER_TURN * 0x1p-30));
}

// The sine of the angle plus so many quarter turns.
fn sine_after(angle: ReducedAngle, more: u32) -> f32 {
  let x = angle.rest;
  let z = x * x;
  let sine = x - x * z * (1.0 / 6 - z * (1.0 / 120 - z * (1.0 / 5040 - z * (1.0 / 362880))));
  let tail = 1.0 / 720 - z * (1.0 / 40320 - z * (1.0 / 3628800));
  let cosine = 1 - z * (0.5 - z * (1.0 / 24 - z * tail));
  let quarters = angle.quarters + more;
  let value = select(sine, cosine, (quarters & 1) != 0);
  return from_bits(bitcast<u32>(value) ^ ((quarters & 2) << 30));
}

fn sin_of(x: f32, alpha: f32, beta: f32) -> f32 {
  return sine_after(reduce_angle(x), 2 * u32(has_minus_sign(x)));
}

fn cos_of(x: f32, alpha: f32, beta: f32) -> f32 { return sine_after(reduce_angle(x), 1); }
fn tan_of(x: f32, alpha: f32, beta: f32) -> f32 { return sin_of(x, 0, 0) / cos_of(x, 0, 0); }

// For x from 0 to 1. Past tan(pi / 8), the series is taken around pi / 4.
fn arctangent_series(x: f32) -> f32 {
  let is_far = x > 0.414213562;
  let t = select(x, (x - 1) / (x + 1), is_far);
  let z = t * t;
  let tail = 1.0 / 11 - z * (1.0 / 13 - z * (1.0 / 15 - z * (1.0 / 17)));
  let series = t - t * z * (1.0 / 3 - z * (0.2 - z * (1.0 / 7 - z * (1.0 / 9 - z * tail))));
  return select(0, QUARTER_TURN / 2, is_far) + series;
}

fn atan2_of(y: f32, x: f32) -> f32 {
  if (is_nan(x) || is_nan(y)) { return not_a_number(); }
  let low = from_bits(min(magnitude_bits(x), magnitude_bits(y)));
  let high = from_bits(max(magnitude_bits(x), magnitude_bits(y)));
  var ratio = f32(is_infinite(low));
  if (is_finite(high) && !is_zero(low)) {
    // In parts, since a GPU may divide badly at either end of the floats.
    let above = float_parts(low);
    let below = float_parts(high);
    let factor = from_bits(u32(max(above.exponent - below.exponent + 127, 0)) << 23);
    ratio = f32(above.significand) / f32(below.significand) * factor;
  }
  var angle = arctangent_series(ratio);
  if (magnitude_bits(y) > magnitude_bits(x)) { angle = QUARTER_TURN - angle; }
  if (has_minus_sign(x)) { angle = 2 * QUARTER_TURN - angle; }
  return with_sign_of(angle, y);
}

// The other short side of a right triangle whose long side is 1.
fn other_leg(x: f32) -> f32 {
  return select(sqrt((1 - abs(x)) * (1 + abs(x))), not_a_number(), abs(x) > 1);
}

fn atan_of(x: f32, alpha: f32, beta: f32) -> f32 { return atan2_of(x, 1); }
fn asin_of(x: f32, alpha: f32, beta: f32) -> f32 { return atan2_of(x, other_leg(x)); }
fn acos_of(x: f32, alpha: f32, beta: f32) -> f32 { return atan2_of(other_leg(x), x); }
