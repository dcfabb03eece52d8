// CausalConvWithState. Each channel has a thread for each result, and then for each element of its
// new state.
#include activations

// An element of the old state, followed by the input.
fn joined(row: i32, place: i32) -> f32 {
  if (place >= p.history) { return x(row * p.tokens + place - p.history); }
#if past
  return past(row * p.history + place);
#else
  return 0;
#endif
}

fn element(index: i32) {
  let row = index / (p.tokens + p.history);
  let place = index % (p.tokens + p.history);
  if (place >= p.tokens) {
    put_present(row * p.history + place - p.tokens, joined(row, place));
    return;
  }
  let channel = row % p.channels;
  var sum = 0f;
#if bias
  sum = bias(channel);
#endif
  for (var tap = 0; tap <= p.history; tap++) {
    sum += weights(channel * (p.history + 1) + tap) * joined(row, place + tap);
  }
  if (p.has_swish != 0) { sum = swish(sum, 1, 0); }
  put_y(row * p.tokens + place, sum);
}
