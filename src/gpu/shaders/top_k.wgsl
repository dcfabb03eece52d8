// Gives [outer, k, inner] elements and their places, from the sorted entries of each line.

fn element(index: i32) {
  let column = index % p.inner;
  let outer = index / p.inner / p.k;
  let place = sorted((outer * p.inner + column) * p.k + index / p.inner % p.k).y;
  put_y(index, x((outer * p.length + i32(place)) * p.inner + column));
#if places
  put_places(index, vec2u(place, 0));
#endif
}
