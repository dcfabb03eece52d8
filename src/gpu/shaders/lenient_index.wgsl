// The place along an axis that an element of `indices` picks, or -1 if it is out of range.
fn picked_place(i: i32, size: i32) -> i32 {
#if LONG_INDICES
  let words = vec2i(indices(i));
  if (words.y != words.x >> 31) { return -1; }
  let index = words.x;
#else
  let index = indices(i);
#endif
  if (index < -size || index >= size) { return -1; }
  return select(index, index + size, index < 0);
}
