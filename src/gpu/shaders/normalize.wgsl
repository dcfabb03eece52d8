// The normalizations that divide a set by its deviation or its norm.
#include bits
#include teams

// The count, the sum, and the sum of squared distances from the mean. Where the mean is not taken
// out, there is only the last, of squares or of magnitudes.
alias Tally = vec4f;

// A typical member, from which the others are measured, so that a large mean costs no digits.
var<private> pivot: f32;

// A count's top bit is clear. A compiler cannot know that, so it cannot move this subtraction past
// those that follow.
fn from_pivot(values: Pack) -> Pack {
  return bitcast<Pack>(bitcast<PackBits>(values - pivot) ^ PackBits(u32(p.count) >> 31));
}

fn no_tally() -> Tally { return Tally(); }

#if CENTERED
fn begin() {
  let a = x(offset_of(0));
  let b = x(offset_of(p.members / 2));
  let median = max(min(a, b), min(max(a, b), x(offset_of(p.members - 1))));
  pivot = select(0, median, is_finite(median));
}

fn tally_of(values: Pack, member: i32) -> Tally {
  let sum = total(from_pivot(values));
  let distances = from_pivot(values) - sum / LANES;
  return vec4(LANES, sum, total(distances * distances), 0);
}

// Chan's rule, which adds no terms of opposite signs to the squares.
fn merge(a: Tally, b: Tally) -> Tally {
  if (a.x == 0 || b.x == 0) { return a + b; }
  let gap = b.y / b.x - a.y / a.x;
  return a + b + vec4(0, 0, gap * gap * (a.x * b.x / (a.x + b.x)), 0);
}
#else
fn begin() {}

fn tally_of(values: Pack, member: i32) -> Tally {
  return vec4(0, 0, total(select(values * values, abs(values), p.power == 1)), 0);
}

fn merge(a: Tally, b: Tally) -> Tally { return a + b; }
#endif

#if y
fn factor_of(tally: Tally) -> f32 {
  let variance = tally.z / f32(p.members);
#if BY_NORM
  let divisor = select(select(sqrt(tally.z), tally.z, p.power == 1), 1, magnitude_bits(tally.z) == 0);
#else
  let divisor = sqrt(variance + p.epsilon) + p.margin;
#endif
  return select(1 / divisor, 0, is_infinite(divisor));
}

fn finish(tally: Tally) {
  let shift = tally.y / f32(p.members);
  let factor = factor_of(tally);
  for (var member = own.first; member < own.end; member += own.step) {
    let at = offset_of(member);
    var values = (from_pivot(load(at)) - shift) * factor;
#if scale
    let index = i32(u32(at) / u32(p.operand_run) % u32(p.operand_count));
    values *= $SCALE(index);
#endif
#if bias
    values += $BIAS(index);
#endif
    store(at, values);
  }
  if (!own.leads) { return; }
#if mean
  put_mean(own.number, pivot + shift);
#endif
#if inverse_deviation
  put_inverse_deviation(own.number, factor);
#endif
}
#endif
