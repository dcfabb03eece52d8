// Floats by their bits. WGSL may assume that no value is NaN or infinite, so comparisons do not
// tell, and a constant may be neither.

fn from_bits(bits: u32) -> f32 { return bitcast<f32>(bits); }
fn infinity() -> f32 { return from_bits(0x7f800000u); }
fn not_a_number() -> f32 { return from_bits(0x7fc00000u); }

fn magnitude_bits(value: f32) -> u32 { return bitcast<u32>(value) & 0x7fffffffu; }
fn is_nan(value: f32) -> bool { return magnitude_bits(value) > 0x7f800000u; }
fn is_infinite(value: f32) -> bool { return magnitude_bits(value) == 0x7f800000u; }
fn is_finite(value: f32) -> bool { return magnitude_bits(value) < 0x7f800000u; }

fn with_sign_of(magnitude: f32, other: f32) -> f32 {
  return from_bits(magnitude_bits(magnitude) | (bitcast<u32>(other) & 0x80000000u));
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
