// Resizes [outer, rows, columns, inner] along its middle axes, by a table of places and weights.
// The rows may have no taps, and there is then only one.
#include places

#if WIDE
const LANES = 4;
alias Pack = vec4f;
alias Stored = vec4<y_type>;
fn load(at: i32) -> vec4<x_type> { return x4(at); }
fn store(at: i32, values: Stored) { put_y4(at, values); }
#else
const LANES = 1;
alias Pack = f32;
alias Stored = y_type;
fn load(at: i32) -> x_type { return x(at); }
fn store(at: i32, value: Stored) { put_y(at, value); }
#endif

struct Tap { place: i32, weight: f32 }

fn entry_at(index: i32) -> Tap { return Tap(table(2 * index), bitcast<f32>(table(2 * index + 1))); }

fn row_tap(row: i32, tap: i32) -> Tap {
  if (p.taps.x == 0) { return Tap(0, 1); }
  return entry_at(row * p.taps.x + tap);
}

fn column_tap(column: i32, tap: i32) -> Tap {
  return entry_at(p.output.x * p.taps.x + column * p.taps.y + tap);
}

fn source(place: vec4i, row: Tap, column: Tap) -> i32 {
  return index_of(vec3(place.w * p.input.x + row.place, column.place, place.z), p.input.xyz);
}

fn element(index: i32) {
  let place = place_of(index * LANES, p.output.xyz);
#if PICKS
  let row = row_tap(place.x, 0);
  let column = column_tap(place.y, 0);
#if LONG
  var values = vec2u(p.filler.xy);
#else
  var values = Stored(u32(p.filler.x));
#endif
  if (min(row.place, column.place) >= 0) { values = load(source(place, row, column)); }
  store(index * LANES, values);
#else
  // A tap without weight is skipped, since it may lie on an infinity.
  var sum = Pack();
  for (var i = 0; i < max(p.taps.x, 1); i++) {
    let row = row_tap(place.x, i);
    if (row.weight == 0) { continue; }
    var line = Pack();
    for (var j = 0; j < p.taps.y; j++) {
      let column = column_tap(place.y, j);
      if (column.weight != 0) { line += column.weight * Pack(load(source(place, row, column))); }
    }
    sum += row.weight * line;
  }
#if ROUNDS
  // As round_even, for all lanes.
  sum = select(round(sum), 2 * round(0.5 * sum), abs(round(sum) - sum) == Pack(0.5));
  sum = clamp(sum, Pack(f32(p.range.x)), Pack(f32(p.range.y)));
#endif
  store(index * LANES, Stored(sum));
#endif
}
