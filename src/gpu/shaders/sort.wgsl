// Sorts each `block` of places of each line by a bitonic network, and keeps its `width` least
// entries. The including shader has `key_at(line, place)`.
#include entries

const ENTRIES = 1024;
var<workgroup> held: array<vec2u, ENTRIES>;

fn main(group: i32, thread: i32) {
  let first_run = group * (ENTRIES / p.block);
  let used = min(ENTRIES / p.block, p.lines * p.runs - first_run) * p.block;
  for (var i = thread; i < used; i += $THREADS) {
    let run = first_run + i / p.block;
    let place = run % p.runs * p.block + i % p.block;
    var item = NO_ENTRY;
    if (place < p.length) { item = vec2u(key_at(run / p.runs, place), u32(place)); }
    held[i] = item;
  }
  for (var span = 2; span <= p.block; span *= 2) {
    for (var gap = span / 2; gap > 0; gap /= 2) {
      workgroupBarrier();
      for (var pair = thread; 2 * pair < used; pair += $THREADS) {
        let low = 2 * pair - (pair & (gap - 1));
        // The first round pairs mirror images, so that all rounds sort upwards.
        let high = low ^ select(gap, span - 1, 2 * gap == span);
        let a = held[low];
        let b = held[high];
        if (precedes(b, a)) {
          held[low] = b;
          held[high] = a;
        }
      }
    }
  }
  workgroupBarrier();
  for (var i = thread; i < used; i += $THREADS) {
    let rank = i % p.block;
    if (rank < p.width) { put_sorted((first_run + i / p.block) * p.width + rank, held[i]); }
  }
}
