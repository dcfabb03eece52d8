// The activations of core/functions.h, which take x, alpha and beta, and what they are made of.
// WGSL bounds its own functions only loosely, and not at all for NaN and the infinities.
#include bits

fn keeping_nan(result: f32, x: f32) -> f32 { return select(result, x, is_nan(x)); }

// For an exponent from -126 to 127.
fn power_of_two(exponent: i32) -> f32 { return from_bits(u32(exponent + 127) << 23); }

// exp(x) - 1 by its series, for |x| up to 0.35.
fn expm1_series(x: f32) -> f32 {
  let tail = 1.0 / 24 + x * (1.0 / 120 + x * (1.0 / 720 + x * (1.0 / 5040)));
  return x + x * x * (0.5 + x * (1.0 / 6 + x * tail));
}

// exp(rest) * 2^exponent, for such a rest.
fn scaled_exp(rest: f32, exponent: f32) -> f32 {
  let whole = i32(clamp(exponent, -252, 254));
  return (1 + expm1_series(rest)) * power_of_two(whole >> 1) * power_of_two(whole - (whole >> 1));
}

fn exp_of(x: f32, alpha: f32, beta: f32) -> f32 {
  let bounded = clamp(x, -110, 90);
  let exponent = round(bounded * 1.44269504);
  // The first part of log(2) is short enough for its product to be exact.
  let rest = fma(exponent, -1.42860682e-6, fma(exponent, -0.693145751953125, bounded));
  return keeping_nan(scaled_exp(rest, exponent), x);
}

fn expm1_of(x: f32) -> f32 {
  return select(exp_of(x, 0, 0) - 1, expm1_series(x), abs(x) < 0.35);
}

// 1 - erf(x) for x from 0 on. The polynomial interpolates erfc(x) * exp(x * x) / t at the
// Chebyshev nodes of t, to a few parts in 10^8.
fn erfc_of(x: f32) -> f32 {
  let bounded = min(x, 10.2);
  let t = 2 / (2 + bounded);
  let u = t - 0.5;
  var sum = 0.0182356369;
  sum = sum * u - 0.0718601868;
  sum = sum * u + 0.0452372134;
  sum = sum * u + 0.0984107703;
  sum = sum * u - 0.102888003;
  sum = sum * u - 0.172105819;
  sum = sum * u + 0.145741895;
  sum = sum * u + 0.558945239;
  sum = sum * u + 0.687160969;
  sum = sum * u + 0.510791361;
  return t * sum * exp_of(-bounded * bounded, 0, 0);
}

fn identity(x: f32, alpha: f32, beta: f32) -> f32 { return x; }
fn relu(x: f32, alpha: f32, beta: f32) -> f32 { return keeping_nan(max(x, 0), x); }
fn leaky_relu(x: f32, alpha: f32, beta: f32) -> f32 { return select(x, alpha * x, x < 0); }

// A bound that is NaN is none, and `high` wins over `low`.
fn clip(x: f32, low: f32, high: f32) -> f32 {
  let raised = select(max(x, low), x, is_nan(low));
  return keeping_nan(select(min(raised, high), raised, is_nan(high)), x);
}

fn hard_sigmoid(x: f32, alpha: f32, beta: f32) -> f32 { return clip(alpha * x + beta, 0, 1); }
fn hard_swish(x: f32, alpha: f32, beta: f32) -> f32 { return x * hard_sigmoid(x, alpha, beta); }

fn sigmoid(x: f32, alpha: f32, beta: f32) -> f32 {
  let small = exp_of(-abs(x), 0, 0);
  return keeping_nan(select(1, small, x < 0) / (1 + small), x);
}

fn swish(x: f32, alpha: f32, beta: f32) -> f32 { return x * sigmoid(alpha * x, 0, 0); }

fn tanh_of(x: f32, alpha: f32, beta: f32) -> f32 {
  let grown = expm1_of(2 * min(abs(x), 10));
  return keeping_nan(with_sign_of(select(grown / (grown + 2), 1, abs(x) > 9.1), x), x);
}

fn gelu(x: f32, alpha: f32, beta: f32) -> f32 {
  let tail = 0.5 * erfc_of(abs(x) * 0.707106781);
  return x * select(1 - tail, tail, x < 0);
}

fn gelu_tanh(x: f32, alpha: f32, beta: f32) -> f32 {
  return x * sigmoid(1.59576912 * x * (1 + 0.044715 * x * x), 0, 0);
}

// With e = exp(x), tanh(log(1 + e)) is n / (n + 2), where n = e * (e + 2).
fn mish(x: f32, alpha: f32, beta: f32) -> f32 {
  let e = exp_of(min(x, 20), 0, 0);
  let n = e * (e + 2);
  return x * (n / (n + 2));
}
