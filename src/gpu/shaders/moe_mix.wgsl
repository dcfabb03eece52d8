// Each token's result is the weighted sum of those of its experts.

fn element(index: i32) {
  let first = index / p.width * p.chosen;
  var sum = 0.0;
  var total = 0.0;
  for (var row = first; row < first + p.chosen; row++) { total += shares(row); }
  if (p.normalizes == 0 || total == 0) { total = 1; }
  for (var row = first; row < first + p.chosen; row++) {
    sum += shares(row) / total * x(row * p.width + index % p.width);
  }
  put_y(index, sum);
}
