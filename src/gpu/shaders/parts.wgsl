// Walks matrices that lie side by side in `width` columns of a whole, from its column `first`. They
// are named `a` to `g`, and part i begins `start(i)` columns in. The including shader has
// `move_piece`, whose first argument is the place in the whole.

fn in_part(part: i32, row: i32, column: i32) -> i32 {
  return row * (start(part + 1) - start(part)) + column - start(part);
}

fn element(index: i32) {
  let row = index * $LANES / p.width;
  let column = index * $LANES - row * p.width;
  move_piece(row * p.pitch + p.first + column, row, column);
}
