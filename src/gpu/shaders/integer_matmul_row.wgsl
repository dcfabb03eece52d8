// Products of a few rows of bytes, which are bound by reading w. A workgroup takes 16 columns of one
// row. Neighbouring threads take neighbouring words of the same four columns.
#include integer_matrices

const SLICES = $THREADS / 4;

var<workgroup> partial: array<vec4u, $THREADS>;

fn main(group: i32, thread: i32) {
  let across = (p.columns + 15) / 16;
  let row = group / across % p.rows;
  find_product(group / (across * p.rows));
  let slice = thread % SLICES;
  let column = group % across * 16 + thread / SLICES * 4;
  var sums = vec4u();
  var w_sums = vec4u();
  var x_sum = 0u;
  for (var k = 4 * slice; k < p.depth; k += 4 * SLICES) {
    let left = word_of_row(row, k);
    let right = words_of_w(column, k);
    sums += dots(left, right);
    w_sums += dots(ONES, right);
    x_sum += dot_bytes(ONES, left);
  }
  let w_zeros = zeros_of_w(column);
  partial[thread] = sums - zero_of_x() * w_sums - x_sum * w_zeros;
  workgroupBarrier();
  if (slice > 0 || column >= p.columns) { return; }
  var total = column_terms(vec4u(), w_zeros);
  for (var other = 0; other < SLICES; other++) { total += partial[thread + other]; }
  store(row, column, total, rescaling_of(column));
}
