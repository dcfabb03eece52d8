// The functions of core/functions.h. Those of one float take its alpha and beta too.
#include bits

fn divide(x: f32, y: f32) -> f32 { return x / y; }
fn least(x: f32, y: f32) -> f32 { return select(x, y, (y < x && !is_nan(x)) || is_nan(y)); }
fn greatest(x: f32, y: f32) -> f32 { return select(x, y, (y > x && !is_nan(x)) || is_nan(y)); }

fn identity(x: f32, alpha: f32, beta: f32) -> f32 { return x; }
fn relu(x: f32, alpha: f32, beta: f32) -> f32 { return select(max(x, 0), x, is_nan(x)); }
fn clip(x: f32, low: f32, high: f32) -> f32 { return select(min(max(x, low), high), x, is_nan(x)); }
fn leaky_relu(x: f32, alpha: f32, beta: f32) -> f32 { return select(x, alpha * x, x < 0); }
fn hard_sigmoid(x: f32, alpha: f32, beta: f32) -> f32 { return clip(alpha * x + beta, 0, 1); }
fn hard_swish(x: f32, alpha: f32, beta: f32) -> f32 { return x * hard_sigmoid(x, alpha, beta); }

fn sigmoid(x: f32, alpha: f32, beta: f32) -> f32 {
  let small = exp(-min(abs(x), 104));
  return select(select(1, small, x < 0) / (1 + small), x, is_nan(x));
}

fn swish(x: f32, alpha: f32, beta: f32) -> f32 { return x * sigmoid(alpha * x, 0, 0); }
