// What each kind of pool tallies, and what it makes of that.
#include bits
#if MAX
#include largest

fn pooled(tally: Tally, count: f32) -> f32 {
  return select(bitcast<f32>(tally.z), p.lowest, tally.y < 0);
}
#endif
#if AVERAGE
alias Tally = vec4f;

fn no_tally() -> Tally { return Tally(); }
fn tally_of(value: f32, place: i32) -> Tally { return vec4(value, 0, 0, 0); }
fn merge(a: Tally, b: Tally) -> Tally { return a + b; }
fn pooled(tally: Tally, count: f32) -> f32 { return tally.x / count; }
#endif
#if LP
// The largest magnitude, and the sum of the powers of all over that, which cannot overflow.
alias Tally = vec4f;

fn no_tally() -> Tally { return Tally(); }
fn tally_of(value: f32, place: i32) -> Tally { return vec4(from_bits(magnitude_bits(value)), 1, 0, 0); }

fn merge(a: Tally, b: Tally) -> Tally {
  let is_b_higher = magnitude_bits(b.x) > magnitude_bits(a.x);
  let high = select(a, b, is_b_higher);
  let low = select(b, a, is_b_higher);
  if (low.x == 0 || !is_finite(high.x)) { return high; }
  let ratio = low.x / high.x;
  return vec4(high.x, high.y + low.y * select(pow(ratio, p.power), ratio * ratio, p.power == 2), 0, 0);
}

fn pooled(tally: Tally, count: f32) -> f32 {
  if (tally.x == 0 || !is_finite(tally.x)) { return tally.x; }
  return tally.x * select(pow(tally.y, 1 / p.power), sqrt(tally.y), p.power == 2);
}
#endif
