// Softmax and LogSoftmax.
#include bits
#include teams

// The largest value, the sum of e^(value - largest), and whether a value is NaN or +infinity.
alias Tally = vec4f;

const LOWEST = -0x1.fffffep127f;

fn begin() {}
fn no_tally() -> Tally { return vec4(LOWEST, 0, 0, 0); }

// e^(values - top), which is 0 where a mask has set -infinity.
fn powers(values: Pack, top: f32) -> Pack {
  let is_masked = bitcast<PackBits>(values) == PackBits(0xff800000u);
  let distance = max(values - top, Pack(-104));
  return select(exp(distance), Pack(0), is_masked | (distance == Pack(-104)));
}

fn tally_of(values: Pack, member: i32) -> Tally {
  let bits = bitcast<PackBits>(values);
  let is_bad = ((bits & PackBits(0x7fffffffu)) >= PackBits(0x7f800000u)) & (bits != PackBits(0xff800000u));
  let top = max(highest(values), LOWEST);
  return vec4(top, total(powers(values, top)), f32(any(is_bad)), 0);
}

fn merge(a: Tally, b: Tally) -> Tally {
  let high = select(a, b, b.x > a.x);
  let low = select(b, a, b.x > a.x);
  return vec4(high.x, high.y + low.y * exp(max(low.x - high.x, -104)), max(a.z, b.z), 0);
}

#if y
// As on the CPU, the powers and the sum of a half's Softmax are rounded to its type.
fn rounded(values: Pack) -> Pack {
#if ROUNDS
#if WIDE
  return vec4(as_stored(values.x), as_stored(values.y), as_stored(values.z), as_stored(values.w));
#else
  return as_stored(values);
#endif
#else
  return values;
#endif
}

#if ROUNDS
fn as_stored(value: f32) -> f32 { return y_decode(y_encode(value) & 0xffffu); }
#endif

fn finish(tally: Tally) {
  var sum = tally.y;
#if ROUNDS
  // Only a team that has a whole set can add it up again.
  if (p.pieces == 1) {
    var part = 0f;
    for (var member = own.first; member < own.end; member += own.step) {
      part += total(rounded(powers(load(offset_of(member)), tally.x)));
    }
    workgroupBarrier();
    sum = merge_team(vec4(0, part, 0, 0)).y;
    if (p.members <= 65504) { sum = as_stored(sum); }
  }
#endif
  let has_no_result = tally.z != 0 || sum == 0;
  for (var member = own.first; member < own.end; member += own.step) {
    let at = offset_of(member);
#if LOG
    // Without `min`, a compiler may first add the logarithm to the largest value, and so lose it.
    let values = min(load(at) - tally.x, Pack(0)) - log(sum);
#else
    let values = rounded(powers(load(at), tally.x)) / sum;
#endif
    store(at, select(values, Pack(not_a_number()), has_no_result));
  }
}
#endif
