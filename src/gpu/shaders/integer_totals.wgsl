// The totals of integers have 64 bits: see totals.wgsl.
#include long_arithmetic

// Turns the signed order into the unsigned one.
const BIAS = vec2u(0, u32($SIGNED) << 31);

fn is_negative(a: vec2u) -> bool { return (a.y & BIAS.y) != 0; }
fn magnitude(a: vec2u) -> vec2u { return select(a, long_negate(a), is_negative(a)); }

#if LONG
fn widened(value: Number) -> vec2u { return value; }
fn lower(total: vec2u) -> Number { return total; }
#else
fn widened(value: Number) -> vec2u { return vec2u(u32(value), select(0u, 0xffffffff, value < 0)); }
fn lower(total: vec2u) -> Number { return Number(total.x); }
#endif

fn lift(value: Number, place: i32) -> vec2u {
  let wide = widened(value);
  if (p.term == SQUARE) { return long_multiply(wide, wide); }
  return select(wide, magnitude(wide), p.term == MAGNITUDE);
}

#if ADD
fn nothing() -> vec2u { return vec2u(); }
fn join(a: vec2u, b: vec2u) -> vec2u { return long_add(a, b); }
#endif
#if MUL
fn nothing() -> vec2u { return vec2u(1, 0); }
fn join(a: vec2u, b: vec2u) -> vec2u { return long_multiply(a, b); }
#endif
#if MAX
fn nothing() -> vec2u { return BIAS; }
fn join(a: vec2u, b: vec2u) -> vec2u { return select(a, b, long_is_below(a ^ BIAS, b ^ BIAS)); }
#endif
#if MIN
fn nothing() -> vec2u { return ~BIAS; }
fn join(a: vec2u, b: vec2u) -> vec2u { return select(b, a, long_is_below(a ^ BIAS, b ^ BIAS)); }
#endif

fn ended(total: vec2u, count: i32) -> Number {
  if (p.ending != MEAN) { return lower(total); }
  let quotient = long_divide(magnitude(total), u32(count)).xy;
  return lower(select(quotient, long_negate(quotient), is_negative(total)));
}
