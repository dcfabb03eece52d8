// Integers of 64 bits, as a vec2u with the low word first. Sums and products wrap.

fn long_of(value: i32) -> vec2u { return vec2u(vec2i(value, value >> 31)); }
fn long_is_negative(a: vec2u) -> bool { return i32(a.y) < 0; }
fn long_is_below(a: vec2u, b: vec2u) -> bool { return a.y < b.y || (a.y == b.y && a.x < b.x); }

fn long_add(a: vec2u, b: vec2u) -> vec2u {
  let low = a.x + b.x;
  return vec2u(low, a.y + b.y + u32(low < a.x));
}

fn long_negate(a: vec2u) -> vec2u { return long_add(~a, vec2u(1, 0)); }

fn long_multiply(a: vec2u, b: vec2u) -> vec2u {
  let low = vec2u(a.x, b.x) & vec2u(0xffff);
  let high = vec2u(a.x, b.x) >> vec2u(16);
  let first = high.x * low.y + ((low.x * low.y) >> 16);
  let second = low.x * high.y + (first & 0xffff);
  let carry = high.x * high.y + (first >> 16) + (second >> 16);
  return vec2u(a.x * b.x, carry + a.x * b.y + a.y * b.x);
}

// Of an unsigned number by a positive i32: the quotient, and then the remainder.
fn long_divide(a: vec2u, divisor: u32) -> vec3u {
  if (a.y == 0) { return vec3u(a.x / divisor, 0, a.x % divisor); }
  var rest = a.y % divisor;
  var low = 0u;
  for (var bit = 31; bit >= 0; bit--) {
    rest = 2 * rest + ((a.x >> u32(bit)) & 1);
    low = 2 * low + u32(rest >= divisor);
    if (rest >= divisor) { rest -= divisor; }
  }
  return vec3u(low, a.y / divisor, rest);
}
