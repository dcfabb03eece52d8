// Sorts the lines along the middle axis of [outer, length, inner], the best element first.
#include keys
#include sort

fn key_at(line: i32, place: i32) -> u32 {
  let key = key_of(x((line / p.inner * p.length + place) * p.inner + line % p.inner));
  return select(key, ~key, p.largest != 0);
}
