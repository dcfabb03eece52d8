// Reverses the first steps of each sequence. Of the two axes of `plane`, `time` is one.
#if faults
#include fault
#endif

fn element(index: i32) {
  let at = index * $LANES;
  let slice = at / p.inner;
  var place = vec2i(slice / p.plane.y, slice % p.plane.y);
  let given = lengths(place[1 - p.time]);
#if faults
  if (given.y != 0 || given.x > u32(p.plane[p.time])) {
    report_fault(given, p.plane[p.time]);
    return;
  }
#endif
  if (place[p.time] < i32(given.x)) { place[p.time] = i32(given.x) - 1 - place[p.time]; }
  put_y$FOUR(at, x$FOUR((place.x * p.plane.y + place.y - slice) * p.inner + at));
}
