// Each workgroup writes the ends of the range of its share of the values.
#include value_range

fn main(group: i32, thread: i32) {
  let range = range_of(4 * (group * $THREADS + thread), 4 * $THREADS * p.count);
  if (thread < 2) { put_ranges(2 * group + thread, range[thread]); }
}
