// Floats by their bits. WGSL may assume that no value is NaN or infinite, so comparisons do not
// tell, and a constant may be neither.

fn from_bits(bits: u32) -> f32 { return bitcast<f32>(bits); }
fn infinity() -> f32 { return from_bits(0x7f800000u); }
fn not_a_number() -> f32 { return from_bits(0x7fc00000u); }

fn magnitude_bits(value: f32) -> u32 { return bitcast<u32>(value) & 0x7fffffffu; }
fn is_nan(value: f32) -> bool { return magnitude_bits(value) > 0x7f800000u; }
fn is_infinite(value: f32) -> bool { return magnitude_bits(value) == 0x7f800000u; }
fn is_finite(value: f32) -> bool { return magnitude_bits(value) < 0x7f800000u; }
fn is_zero(value: f32) -> bool { return magnitude_bits(value) == 0u; }
fn is_normal(value: f32) -> bool { return magnitude_bits(value) - 0x800000u < 0x7f000000u; }
fn has_minus_sign(value: f32) -> bool { return bitcast<i32>(value) < 0; }

// These two are for normal floats.
fn exponent_field(value: f32) -> i32 { return i32(magnitude_bits(value) >> 23); }
fn significand(value: f32) -> u32 { return (bitcast<u32>(value) & 0x7fffffu) | 0x800000u; }

// A magnitude as significand * 2^(exponent - 23), where the significand has exactly 24 bits.
struct FloatParts { significand: u32, exponent: i32 }

// For finite floats other than zero. A GPU's arithmetic may take the subnormal ones for zero.
fn float_parts(value: f32) -> FloatParts {
  let is_subnormal = exponent_field(value) == 0;
  let normal = select(value, f32(magnitude_bits(value)), is_subnormal);
  return FloatParts(significand(normal), exponent_field(normal) - select(127, 276, is_subnormal));
}

// All 64 bits, with the low word first.
fn full_product(a: u32, b: u32) -> vec2u {
  let first = (a >> 16) * (b & 0xffffu) + (((a & 0xffffu) * (b & 0xffffu)) >> 16);
  let second = (a & 0xffffu) * (b >> 16) + (first & 0xffffu);
  return vec2(a * b, (a >> 16) * (b >> 16) + (first >> 16) + (second >> 16));
}

fn with_sign_of(magnitude: f32, other: f32) -> f32 {
  return from_bits(magnitude_bits(magnitude) | (bitcast<u32>(other) & 0x80000000u));
}

// WGSL's round is to take ties to even, but some drivers take them away from zero.
fn round_even(value: f32) -> f32 {
  let nearest = round(value);
  return select(nearest, 2 * round(0.5 * value), abs(nearest - value) == 0.5);
}

// Shifts right, and rounds to the nearest, with ties to even.
fn shift_rounding(bits: u32, places: u32) -> u32 {
  return (bits + (1u << (places - 1u)) - 1u + ((bits >> places) & 1u)) >> places;
}

// pack2x16float may round either way, and gives anything past the largest float16.
fn to_float16(value: f32) -> u32 {
  let bits = magnitude_bits(value);
  var half = shift_rounding(bits - 0x38000000u, 13u);
  if (bits < 0x38800000u) {
    half = shift_rounding((bits & 0x7fffffu) | 0x800000u, min(126u - (bits >> 23), 25u));
  }
  if (bits >= 0x477ff000u) { half = select(0x7c00u, 0x7e00u, bits > 0x7f800000u); }
  return half | ((bitcast<u32>(value) >> 16) & 0x8000u);
}

fn to_bfloat16(value: f32) -> u32 {
  return select(shift_rounding(bitcast<u32>(value), 16u), 0x7fc0u, is_nan(value));
}
