// The arithmetic of a Fold (ops/fold.h). A total is a vec2u, whatever it holds:
// - `lift(element, place)` is the total of one element, and `nothing()` that of none;
// - `join(a, b)` is the total of two totals;
// - `lower(total)` is the result, and `ended(total, count)` the same after the fold's ending.

// As Fold::Term and Fold::Ending.
const MAGNITUDE = 1;
const SQUARE = 2;
const MEAN = 1;
const ROOT = 2;
const LOG = 3;

#if BEST
#include entries
#include keys

// A total is an entry. NaN is the best either way.
fn lift(value: Number, place: i32) -> vec2u {
  var key = select(key_of(value), ~key_of(value), p.largest != 0);
#if REAL
  if (is_nan(value)) { key = 0; }
#endif
  return vec2u(key, u32(select(place, ~place, p.last != 0)));
}
fn nothing() -> vec2u { return NO_ENTRY; }
fn join(a: vec2u, b: vec2u) -> vec2u { return select(a, b, precedes(b, a)); }
fn ended(total: vec2u, count: i32) -> vec2u {
  return vec2u(select(total.y, ~total.y, p.last != 0), 0);
}
#else
#if REAL
#include real_totals
#else
#include integer_totals
#endif
#endif

alias Number = $NUMBER;
