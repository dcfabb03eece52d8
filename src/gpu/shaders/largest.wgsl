// The tally that finds the first largest value. A NaN is larger than all others.
#include bits

// A key that sorts as the value does, the value's place, and its bits.
alias Tally = vec4i;

fn no_tally() -> Tally { return vec4(-0x7fffffff, -1, 0, 0); }

fn tally_of(value: f32, place: i32) -> Tally {
  let bits = bitcast<i32>(value);
  let size = i32(magnitude_bits(value));
  return vec4(select(select(size, -size, bits < 0), 0x7fffffff, is_nan(value)), place, bits, 0);
}

fn merge(a: Tally, b: Tally) -> Tally {
  return select(a, b, b.x > a.x || (b.x == a.x && b.y < a.y));
}
