// LRN, on [outer, channels, inner].
#include bits

fn element(index: i32) {
  let channel = index / p.inner % p.channels;
  var sum = 0f;
  for (var step = -min(p.before, channel); step <= min(p.after, p.channels - 1 - channel); step++) {
    let value = x(index + step * p.inner);
    sum += value * value;
  }
  let base = p.bias + p.alpha * sum;
  put_y(index, x(index) / select(base, pow(base, p.beta), is_finite(base)));
}
