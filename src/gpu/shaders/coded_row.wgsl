// Products of a few rows with coded weights, which are bound by reading those. Each four columns
// of a row go to 32 threads, which read neighbouring words and apply a scale once for each.
#include coded_product

const SLICES = 32;

var<workgroup> partial: array<vec4f, $THREADS>;
#if norm
#include bits

// The threads of a column read all of the row between them, so they sum its squares as they go,
// and the norm's divisor is applied to the results.
var<workgroup> squares: array<f32, $THREADS>;
var<private> own_squares: f32;

fn scaled_four(start: i32, k: i32) -> vec4f {
  let values = four_of_a(start, k);
  own_squares += dot(values, values);
  return values * norm4(min(k, p.depth - 4));
}

fn norm_factor(first: i32) -> f32 {
  var total = 0.0;
  for (var slice = 0; slice < SLICES; slice++) { total += squares[first + slice]; }
  let divisor = sqrt(total / f32(p.depth) + p.epsilon);
  return select(1 / divisor, 0, is_infinite(divisor));
}
#endif

fn main(group: i32, thread: i32) {
  // Workgroups that read the same codes follow each other, so that these are still in the cache.
  let row = group % p.rows;
  let column = 4 * (group / p.rows * ($THREADS / SLICES) + thread / SLICES);
  let slice = thread % SLICES;
#if routes
  matrix_number = routes(row);
#endif
  let start = start_in_a(row);
  var sums = vec4f();
  for (var k = slice * PIECE; k < p.depth; k += SLICES * PIECE) {
    let piece = piece_at(column, k);
    var part = vec4f();
#if norm
    for (var i = 0; i < PIECE; i += 4) { part += unscaled(piece, i) * scaled_four(start, k + i); }
#else
    for (var i = 0; i < PIECE; i += 4) { part += unscaled(piece, i) * four_of_a(start, k + i); }
#endif
    sums = fma(part, piece.scales, sums);
  }
  partial[thread] = sums;
#if norm
  squares[thread] = own_squares;
#endif
  workgroupBarrier();
  if (slice > 0 || column >= p.columns) { return; }
  for (var other = 1; other < SLICES; other++) { sums += partial[thread + other]; }
#if norm
  sums *= norm_factor(thread);
#endif
  store_results(row, column, sums);
}
