// Chooses each token's experts. A thread finds the rank of one score among its token's, and writes
// that place of the token's choices. No two have the same rank, so each place has one writer.
#include bits

// In the order of the scores, with NaN above all.
fn key_of(score: f32) -> u32 {
  if (is_nan(score)) { return 0xffffffffu; }
  let size = magnitude_bits(score);
  return select(0x80000000u + size, 0x80000000u - size, bitcast<i32>(score) < 0);
}

fn element(index: i32) {
  let token = index / p.experts;
  let first = token * p.experts;
  let own = key_of(scores(index));
  var rank = 0;
  var largest = scores(index);
  for (var i = first; i < first + p.experts; i++) {
    let score = scores(i);
    let key = key_of(score);
    rank += i32(key > own || (key == own && i < index));
    largest = max(largest, score);
  }
  if (rank >= p.chosen) { return; }
#if given_shares
  let share = given_shares(index);
#else
  var sum = 0.0;
  for (var i = first; i < first + p.experts; i++) { sum += exp(scores(i) - largest); }
  let share = exp(scores(index) - largest) / sum;
#endif
  put_routes(token * p.chosen + rank, index - first);
  put_shares(token * p.chosen + rank, share);
}
