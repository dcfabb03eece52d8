// Reads indices, which may count from the end: see ops/indices.h. One that is out of range is
// reported, and taken as 0.
#include long_arithmetic
#if faults
#include fault
#endif

fn checked_index(at: i32, count: i32) -> i32 {
#if LONG_INDICES
  let given = indices(at);
#else
  let given = long_of(indices(at));
#endif
  let index = i32(given.x) + select(0, count, long_is_negative(given));
#if faults
  if (any(given != long_of(i32(given.x))) || index < 0 || index >= count) {
    report_fault(given, count);
    return 0;
  }
#endif
  return index;
}

// The row-major place that a tuple names.
fn tuple_place(which: i32) -> i32 {
  var place = 0;
  for (var axis = 0; axis < p.depth; axis++) {
    place = place * bound(axis) + checked_index(which * p.depth + axis, bound(axis));
  }
  return place;
}

#if ELEMENTS
#include box

// The place in the data of an index that stands for one coordinate.
fn element_place(at: i32) -> i32 {
  return box_offsets(at).low.x + checked_index(at, bound(0)) * p.axis_stride;
}
#endif
