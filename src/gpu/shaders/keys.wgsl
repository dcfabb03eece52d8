// Unsigned keys in the order of the numbers of up to 32 bits that they stand for.
#include bits

// It puts -0 before 0.
fn float_key(bits: u32) -> u32 { return bits ^ (u32(i32(bits) >> 31) | 0x80000000); }

#if REAL
// The zeros are equal, and NaN is above all.
fn key_of(value: f32) -> u32 {
  if (is_nan(value)) { return 0xffffffff; }
  return float_key(select(bitcast<u32>(value), 0, magnitude_bits(value) == 0));
}
#else
#if SIGNED
fn key_of(value: i32) -> u32 { return u32(value) ^ 0x80000000; }
#else
fn key_of(value: u32) -> u32 { return value; }
#endif
#endif
