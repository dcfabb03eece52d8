// The operands of a batch of plain products of bytes.
#include integer_lines
#if BATCH
#include box
#endif

var<private> y_start: i32;

fn find_product(product: i32) {
#if BATCH
  let at = box_offsets(product);
  starts = at.low * vec4(p.depth, p.depth * p.columns, 1, 1);
  real_starts = at.high;
  y_start = product * p.rows * p.columns;
#endif
}

// The last row stands in for those past it.
fn word_of_row(row: i32, k: i32) -> u32 {
  return within_line(word_of_x(starts.x + min(row, p.rows - 1) * p.depth + k), k);
}

fn store(row: i32, column: i32, sums: vec4u, rescaling: Rescaling) {
  store_sums(sums, rescaling, y_start + row * p.columns + column, 1, p.columns - column);
}
