// Products of many rows with coded weights, which are decoded on their way into a tile.
#include coded_product
#include tiles

var<private> own_team: i32;
var<private> own_starts: vec4i;

// The row of the result that a row of this product stands for, or -1.
fn member(row: i32) -> i32 {
  if (row >= p.rows) { return -1; }
#if teams
  return teams(own_team * p.rows + row);
#else
  return row;
#endif
}

// In place of a row that is not there, the first is read. Its results are not stored.
fn start_of(row: i32) -> i32 { return start_in_a(max(member(row), 0)); }

fn begin(product: i32, row: i32) {
  own_team = product;
  own_starts = vec4(start_of(row), start_of(row + 1), start_of(row + 2), start_of(row + 3));
#if teams
  matrix_number = routes(max(member(0), 0));
#endif
}

fn block_of_a(k: i32) -> mat4x4f {
  return mat4x4f(four_of_a(own_starts.x, k), four_of_a(own_starts.y, k),
                 four_of_a(own_starts.z, k), four_of_a(own_starts.w, k));
}

fn block_of_b(k: i32, column: i32) -> mat4x4f {
  if (k >= p.depth) { return mat4x4f(); }
  let piece = piece_at(column, k);
  var block = unscaled(piece, k);
  for (var i = 0; i < 4; i++) { block[i] = select(vec4f(), block[i] * piece.scales, k + i < p.depth); }
  return block;
}

fn store(row: i32, column: i32, sums: vec4f) {
  let own = member(row);
  if (own >= 0) { store_results(own, column, sums); }
}
