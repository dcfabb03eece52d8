// A batch of matrix products.
#include matrices
#include tiles

var<private> own_row: i32;

fn begin(product: i32, row: i32) {
  find_product(product);
  own_row = row;
}

fn block_of_a(k: i32) -> mat4x4f {
#if A_TRANSPOSED
  return transpose(lines_of_a(k, own_row, vec2(p.depth, p.rows)));
#else
  return lines_of_a(own_row, k, vec2(p.rows, p.depth));
#endif
}
