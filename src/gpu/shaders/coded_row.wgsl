// Products of a few rows with coded weights, which are bound by reading those. Each four columns
// of a row go to 32 threads, which read neighbouring words and apply a scale once for each.
#include coded_product

const SLICES = 32;

var<workgroup> partial: array<vec4f, $THREADS>;

fn main(group: i32, thread: i32) {
  // Workgroups that read the same codes follow each other, so that these are still in the cache.
  let row = group % p.rows;
  let column = 4 * (group / p.rows * ($THREADS / SLICES) + thread / SLICES);
  let slice = thread % SLICES;
#if routes
  matrix_number = routes(row);
#endif
  let start = start_in_a(row);
  var sums = vec4f();
  for (var k = slice * PIECE; k < p.depth; k += SLICES * PIECE) {
    let piece = piece_at(column, k);
    var part = vec4f();
    for (var i = 0; i < PIECE; i += 4) { part += unscaled(piece, i) * four_of_a(start, k + i); }
    sums = fma(part, piece.scales, sums);
  }
  partial[thread] = sums;
  workgroupBarrier();
  if (slice > 0 || column >= p.columns) { return; }
  for (var other = 1; other < SLICES; other++) { sums += partial[thread + other]; }
  store_results(row, column, sums);
}
