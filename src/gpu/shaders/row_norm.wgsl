// The RMS norm before a product of few rows. The SLICES threads of a column read all of the row
// between them, so they sum its squares as they go, and the divisor is applied to the results.
#include bits

var<workgroup> squares: array<f32, $THREADS>;
var<private> own_squares: f32;

fn scaled(values: vec4f, k: i32) -> vec4f {
  own_squares += dot(values, values);
  return values * norm4(min(k, p.depth - 4));
}

// The column's threads have stored their squares `step` apart, from `first` on.
fn norm_factor(first: i32, step: i32) -> f32 {
  var total = 0.0;
  for (var slice = 0; slice < SLICES; slice++) { total += squares[first + slice * step]; }
  let divisor = sqrt(total / f32(p.depth) + p.epsilon);
  return select(1 / divisor, 0, is_infinite(divisor));
}
