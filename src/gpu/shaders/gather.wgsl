// Picks [outer, picks, inner] from [outer, length, inner].
#include indices

fn element(index: i32) {
  let at = index * $LANES;
  let slice = at / p.inner;
  let outer = slice / p.picks;
  let place = tuple_place(outer * p.batch_step + slice - outer * p.picks);
  put_y$FOUR(at, x$FOUR((outer * p.length + place - slice) * p.inner + at));
}
