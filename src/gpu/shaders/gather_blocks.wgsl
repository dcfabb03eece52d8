// GatherBlockQuantized. The codes are [outer, length, inner], and the result [outer, picks, inner].
#include lenient_index

fn decoded(at: i32) -> f32 {
  // Where its scale and its zero point are.
  var grid = vec2i();
  var rest = at;
  for (var axis = p.rank - 1; axis >= 0; axis--) {
    let block = rest % sizes(axis) / select(1, p.block_size, axis == p.block_axis);
    grid += block * vec2(scale_steps(axis), zero_point_steps(axis));
    rest /= sizes(axis);
  }
#if numbers
  let number = numbers(i32(codes(at)));
#else
  let number = f32(codes(at));
#endif
#if zero_points
  return (number - f32(zero_points(grid.y))) * scales(grid.x);
#else
  return (number - p.center) * scales(grid.x);
#endif
}

fn element(index: i32) {
  let line = index / p.inner;
  let place = picked_place(line % p.picks, p.length);
  var value = 0.0;
  if (place >= 0) { value = decoded((line / p.picks * p.length + place) * p.inner + index % p.inner); }
  put_y(index, value);
}
