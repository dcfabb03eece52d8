// Merges the sorted runs of each line in pairs. Each thread searches for one entry of the result.
#include entries

fn entry_of(line: i32, run: i32, rank: i32) -> vec2u {
  if (run >= p.x_runs || rank >= p.x_width) { return NO_ENTRY; }
  return x((line * p.x_runs + run) * p.x_width + rank);
}

fn element(index: i32) {
  let rank = index % p.width;
  let line = index / p.width / p.runs;
  let left = 2 * (index / p.width % p.runs);
  // How many of the entries before this one come from the left run.
  var low = max(rank - p.x_width, 0);
  var high = min(rank, p.x_width);
  while (low < high) {
    let middle = low + (high - low) / 2;
    if (precedes(entry_of(line, left, middle), entry_of(line, left + 1, rank - 1 - middle))) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  let a = entry_of(line, left, low);
  let b = entry_of(line, left + 1, rank - low);
  put_y(index, select(b, a, precedes(a, b)));
}
