// A batch of matrix products of bytes.
#include integer_matrices
#include integer_tiles

var<private> own_row: i32;

fn begin(product: i32, row: i32) -> i32 {
  find_product(product);
  own_row = row;
  return 0;
}

fn words_of_x(k: i32) -> vec4u {
  return vec4(word_of_row(own_row, k), word_of_row(own_row + 1, k), word_of_row(own_row + 2, k),
              word_of_row(own_row + 3, k));
}
