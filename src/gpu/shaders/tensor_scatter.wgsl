// Copies a cache of [rows, room, inner], with `steps` slices of each row taken from the updates.
#include long_arithmetic
#if faults
#include fault
#endif

// The write index, modulo the room.
fn first_step(row: i32) -> i32 {
#if starts
  let given = starts(row / p.per_batch);
#if faults
  if (given.y != 0 || given.x > u32(p.room - p.steps)) { report_fault(given, p.room - p.steps); }
#endif
  let is_negative = long_is_negative(given);
  let rest = i32(long_divide(select(given, long_negate(given), is_negative), u32(p.room)).z);
  return select(rest, p.room - rest, is_negative && rest > 0);
#else
  return 0;
#endif
}

fn element(index: i32) {
  let at = index * $LANES;
  let slice = at / p.inner;
  let row = slice / p.room;
  var update = slice - row * p.room - first_step(row);
  if (update < 0) { update += p.room; }
  if (update < p.steps) {
    put_y$FOUR(at, updates$FOUR((row * p.steps + update - slice) * p.inner + at));
  } else {
    put_y$FOUR(at, x$FOUR(at));
  }
}
