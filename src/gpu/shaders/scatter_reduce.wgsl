// Joins each element with its updates in their order, and rounds after each.
#include scatter_search
#include totals

fn updated(value: y_type, update: y_type) -> y_type {
#if HALF
  return y_decode(y_encode(lower(join(lift(value, 0), lift(update, 0)))) & 0xffff);
#else
  return lower(join(lift(value, 0), lift(update, 0)));
#endif
}

fn element(index: i32) {
  let slice = index / p.inner;
  var value = x(index);
  for (var next = updates_before(slice); next < p.entries; next++) {
    let item = vec2i(sorted(next));
    if (item.x != slice) { break; }
    value = updated(value, updates((item.y - slice) * p.inner + index));
  }
  put_y(index, value);
}
