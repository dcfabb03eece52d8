// What the two shaders for products with coded weights share.
#include coded_weights
#include epilogue

// Where the row of A starts that a row of the result is made from.
fn start_in_a(row: i32) -> i32 {
#if routes
  return row / p.repeats * p.depth;
#else
  return row * p.depth;
#endif
}

// With zeros past the depth.
fn four_of_a(start: i32, k: i32) -> vec4f {
  if (k >= p.depth) { return vec4f(); }
#if A_WIDE
  return a4(start + k);
#else
  return select(vec4f(), a4(start + k), k + vec4(0, 1, 2, 3) < vec4(p.depth));
#endif
}

fn store_results(row: i32, column: i32, sums: vec4f) {
  finish(sums, line_of(column), row * p.columns + column, 1, p.columns - column);
}
