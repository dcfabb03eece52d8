// Whole columns of coded weights.
#include coded_weights
#include lenient_index

fn element(index: i32) {
  let column = picked_place(index / p.depth, p.columns);
  var value = 0.0;
  if (column >= 0) { value = weight_at(column, index % p.depth); }
  put_y(index, value);
}
