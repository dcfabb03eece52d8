// Products whose operands both lie in lines of `p.depth` bytes: a line for each row of x, and one
// for each column of w. Zero points are taken out after the sum, since
//
//   sum (x - a) (w - b) = sum x w - a sum w - b sum x + depth a b.
#include integer_product

// Clears those bytes of the word at place k of a line that lie past its end.
fn within_line(word: u32, k: i32) -> u32 {
#if ALIGNED
  return word;
#else
  return word & (0xffffffffu >> (8 * u32(max(k + 4 - p.depth, 0))));
#endif
}

// A word from each of four columns. k is less than the depth.
fn words_of_w(column: i32, k: i32) -> vec4u {
  let at = starts.y + four_columns(column) * p.depth + k;
  return vec4(within_line(word_of_w(at.x), k), within_line(word_of_w(at.y), k),
              within_line(word_of_w(at.z), k), within_line(word_of_w(at.w), k));
}

// What the zero point of x adds to the sums of four columns, given the sums of their weights.
fn column_terms(w_sums: vec4u, w_zeros: vec4u) -> vec4u {
  return zero_of_x() * (u32(p.depth) * w_zeros - w_sums);
}
