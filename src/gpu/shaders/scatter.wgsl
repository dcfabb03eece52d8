// Gives each slice its last update, or else what it has in the input.
#include scatter_search

fn element(index: i32) {
  let at = index * $LANES;
  let slice = at / p.inner;
  let last = vec2i(sorted(max(updates_before(slice + 1) - 1, 0)));
  if (last.x == slice) {
    put_y$FOUR(at, updates$FOUR((last.y - slice) * p.inner + at));
  } else {
    put_y$FOUR(at, x$FOUR(at));
  }
}
