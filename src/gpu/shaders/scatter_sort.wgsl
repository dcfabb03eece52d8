// Sorts updates by the slices of the output that they go to.
#include indices
#include sort

fn key_at(line: i32, update: i32) -> u32 {
#if ELEMENTS
  return u32(element_place(update));
#else
  return u32(tuple_place(update));
#endif
}
