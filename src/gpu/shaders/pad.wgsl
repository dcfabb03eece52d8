// Pads each axis, counted from the innermost. `kept` places of the input begin at `start`.

// As PadDescription::Mode.
const CONSTANT = 0;
const EDGE = 2;
const WRAP = 3;

// What a place outside the kept ones repeats.
fn repeated(place: i32, count: i32) -> i32 {
  if (p.mode == EDGE || count == 1) { return clamp(place, 0, count - 1); }
  let period = select(2 * (count - 1), count, p.mode == WRAP);
  let distance = abs(place) % period;
  let phase = select(distance, period - distance, place < 0 && distance > 0);
  return select(phase, period - phase, phase >= count);
}

// The place in the input, or -1 for the filler.
fn source(index: i32) -> i32 {
  var at = p.first;
  var rest = index;
  for (var axis = 0; axis < p.rank; axis++) {
    var place = rest % size(axis) - start(axis);
    rest /= size(axis);
    if (place < 0 || place >= kept(axis)) {
      if (p.mode == CONSTANT) { return -1; }
      place = repeated(place, kept(axis));
    }
    at += place * stride(axis);
  }
  return at;
}

fn filler() -> x_type {
#if given
  return given(0);
#else
#if LONG
  return vec2u(p.filler.xy);
#else
  return u32(p.filler.x);
#endif
#endif
}

fn element(index: i32) {
#if WIDE
  let at = source(4 * index);
  put_y4(4 * index, select(x4(max(at, 0)), vec4(filler()), at < 0));
#else
  let at = source(index);
  put_y(index, select(x(max(at, 0)), filler(), at < 0));
#endif
}
