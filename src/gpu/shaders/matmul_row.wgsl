// Products of a few rows, which are bound by reading B. A workgroup takes 32 columns of one row,
// and splits the depth into slices.
#include matrices

const SLICES = $SLICES;

var<workgroup> partial: array<vec4f, $THREADS>;

fn part_of_row(row: i32, k: i32) -> vec4f {
#if A_TRANSPOSED
  return transpose(lines_of_a(k, row & ~3, vec2(p.depth, p.rows)))[row & 3];
#else
  return line_of_a(row, k, vec2(p.rows, p.depth));
#endif
}

fn main(group: i32, thread: i32) {
  let across = (p.columns + 31) / 32;
  let row = group / across % p.rows;
  find_product(group / (across * p.rows));
  // Neighbouring threads read neighbouring words of B.
#if B_TRANSPOSED
  let slice = thread % SLICES;
  let quad = thread / SLICES;
#else
  let slice = thread / 8;
  let quad = thread % 8;
#endif
  let column = group % across * 32 + 4 * quad;
  var sums = vec4f();
  // Two loops, so that no sum has many terms.
  for (var start = 4 * slice; start < p.depth; start += 256 * SLICES) {
    var piece = vec4f();
    for (var k = start; k < min(start + 256 * SLICES, p.depth); k += 4 * SLICES) {
      piece += block_of_b(k, column) * part_of_row(row, k);
    }
    sums += piece;
  }
  partial[8 * slice + quad] = sums;
  workgroupBarrier();
  if (slice > 0 || column >= p.columns) { return; }
  for (var other = 1; other < SLICES; other++) { sums += partial[8 * other + quad]; }
  store(row, column, sums);
}
