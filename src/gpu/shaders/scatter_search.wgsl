// Searches what scatter_sort.wgsl gives.

// How many updates go to the slices before this one.
fn updates_before(slice: i32) -> i32 {
  var low = 0;
  var high = p.entries;
  while (low < high) {
    let middle = low + (high - low) / 2;
    if (sorted(middle).x < u32(slice)) { low = middle + 1; } else { high = middle; }
  }
  return low;
}
