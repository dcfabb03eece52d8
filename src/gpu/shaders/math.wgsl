// The functions of core/functions.h. Those of one float take its alpha and beta too.
#include activations
#include trigonometry

// Floats other than NaN are in the order of these integers, the subnormal ones included.
fn ordinal_of(x: f32) -> i32 { return select(1, -1, has_minus_sign(x)) * i32(magnitude_bits(x)); }
fn are_numbers(x: f32, y: f32) -> bool { return !is_nan(x) && !is_nan(y); }
fn is_equal(x: f32, y: f32) -> bool { return are_numbers(x, y) && ordinal_of(x) == ordinal_of(y); }
fn is_less(x: f32, y: f32) -> bool { return are_numbers(x, y) && ordinal_of(x) < ordinal_of(y); }
fn is_at_most(x: f32, y: f32) -> bool { return are_numbers(x, y) && !is_less(y, x); }

fn least(x: f32, y: f32) -> f32 { return select(x, y, is_less(y, x) || is_nan(y)); }
fn greatest(x: f32, y: f32) -> f32 { return select(x, y, is_less(x, y) || is_nan(y)); }

fn negate(x: f32, alpha: f32, beta: f32) -> f32 {
  return from_bits(bitcast<u32>(x) ^ 0x80000000u);
}

fn abs_of(x: f32, alpha: f32, beta: f32) -> f32 { return from_bits(magnitude_bits(x)); }
fn floor_of(x: f32, alpha: f32, beta: f32) -> f32 { return with_sign_of(floor(x), x); }
fn ceil_of(x: f32, alpha: f32, beta: f32) -> f32 { return with_sign_of(ceil(x), x); }
fn round_of(x: f32, alpha: f32, beta: f32) -> f32 { return with_sign_of(round_even(x), x); }
fn square(x: f32, alpha: f32, beta: f32) -> f32 { return x * x; }
fn cube(x: f32, alpha: f32, beta: f32) -> f32 { return x * x * x; }
fn nan_test(x: f32, alpha: f32, beta: f32) -> f32 { return f32(is_nan(x)); }
fn finite_or_zero(x: f32, alpha: f32, beta: f32) -> f32 { return select(0, x, is_finite(x)); }
fn one_if_zero(x: f32, alpha: f32, beta: f32) -> f32 { return select(x, 1, is_zero(x)); }

fn infinity_test(x: f32, alpha: f32, beta: f32) -> f32 {
  return select(0, select(alpha, beta, has_minus_sign(x)), is_infinite(x));
}

fn sign_of(x: f32, alpha: f32, beta: f32) -> f32 {
  return keeping_nan(select(with_sign_of(1, x), 0, is_zero(x)), x);
}

fn thresholded_relu(x: f32, alpha: f32, beta: f32) -> f32 {
  return select(0, x, x > alpha && !is_nan(x));
}

fn shrink(x: f32, alpha: f32, beta: f32) -> f32 {
  return select(select(select(0, x - beta, x > alpha), x + beta, x < -alpha), 0, is_nan(x));
}

// WGSL's quotient may be 2.5 last places off, and 6 / 3 must not fall short of 2. The remainder of
// the significands is exact in integers, and corrects it.
fn divide(x: f32, y: f32) -> f32 {
  let shrinkage = select(1.0, 0.25, abs(y) > 8e37);
  let rough = (x * shrinkage) / (y * shrinkage);
  let shift = u32(exponent_field(x) - exponent_field(y) - exponent_field(rough) + 150);
  let rest = i32((significand(x) << shift) - significand(rough) * significand(y));
  let last_place = from_bits(bitcast<u32>(rough) & 0xff800000u) * 0x1p-23;
  let better = rough + f32(rest) / f32(significand(y)) * last_place;
  return select(rough, better, is_normal(x) && is_normal(y) && is_normal(rough));
}

fn reciprocal(x: f32, alpha: f32, beta: f32) -> f32 { return divide(1, x); }
fn softsign(x: f32, alpha: f32, beta: f32) -> f32 { return divide(x, 1 + abs(x)); }

// It is corrected as a quotient is, so the root of a square is exact.
fn sqrt_of(x: f32, alpha: f32, beta: f32) -> f32 {
  if (is_zero(x)) { return x; }
  if (has_minus_sign(x)) { return not_a_number(); }
  if (!is_finite(x)) { return x; }
  let parts = float_parts(x);
  let odd = parts.exponent & 1;
  let rough = sqrt(f32(parts.significand << u32(odd)) * 0x1p-23);
  let root = u32(rough * 0x1p23);
  let rest = i32((parts.significand << u32(23 + odd)) - root * root);
  return (f32(root) + f32(rest) / f32(2 * root)) * power_of_two((parts.exponent >> 1) - 23);
}

fn half_power(x: f32, alpha: f32, beta: f32) -> f32 {
  return select(sqrt_of(x, 0, 0), abs_of(x, 0, 0), is_zero(x) || is_infinite(x));
}

fn inverse_root(x: f32, alpha: f32, beta: f32) -> f32 { return 1 / sqrt_of(x + alpha, 0, 0); }

// log(1 + x) by the series of 2 * atanh(x / (2 + x)), for x from -0.3 to 0.42.
fn log1p_series(x: f32) -> f32 {
  let s = x / (2 + x);
  let z = s * s;
  return x - s * (x - z * (2.0 / 3 + z * (2.0 / 5 + z * (2.0 / 7 + z * (2.0 / 9)))));
}

// The logarithm of |x|, which is finite and not zero, is x * log(2) + y of the result.
fn log_parts(x: f32) -> vec2f {
  let parts = float_parts(x);
  let is_past_root = i32(parts.significand > 0xb504f3u);
  let rest = f32(parts.significand) * power_of_two(-23 - is_past_root);
  return vec2(f32(parts.exponent + is_past_root), log1p_series(rest - 1));
}

fn log_of(x: f32, alpha: f32, beta: f32) -> f32 {
  if (is_zero(x)) { return from_bits(0xff800000u); }
  if (has_minus_sign(x)) { return not_a_number(); }
  let parts = log_parts(x);
  return select(x, parts.x * 0.693147181 + parts.y, is_finite(x));
}

fn log1p_of(x: f32) -> f32 { return select(log_of(1 + x, 0, 0), log1p_series(x), abs(x) < 0.3); }

fn softplus(x: f32, alpha: f32, beta: f32) -> f32 {
  return relu(x, 0, 0) + log1p_of(exp_of(-abs(x), 0, 0));
}

fn selu(x: f32, alpha: f32, beta: f32) -> f32 {
  return beta * select(x, alpha * expm1_of(x), x < 0);
}

fn celu(x: f32, alpha: f32, beta: f32) -> f32 {
  return select(x, alpha * expm1_of(x / alpha), x < 0);
}

fn erf_of(x: f32, alpha: f32, beta: f32) -> f32 {
  let z = x * x;
  let tail = 1.0 / 216 - z * (1.0 / 1320 - z * (1.0 / 9360 - z * (1.0 / 75600)));
  let series = 1.12837917 * x * (1 - z * (1.0 / 3 - z * (0.1 - z * (1.0 / 42 - z * tail))));
  return keeping_nan(with_sign_of(select(1 - erfc_of(abs(x)), series, z < 0.5), x), x);
}

// exp(|x|) / 2, which is finite for some x where exp(|x|) is not.
fn half_exp(x: f32) -> f32 {
  let is_large = abs(x) > 64;
  return exp_of(abs(x) - select(0.0, 2, is_large), 0, 0) * select(0.5, 3.69452805, is_large);
}

fn sinh_of(x: f32, alpha: f32, beta: f32) -> f32 {
  let grown = expm1_of(abs(x));
  return with_sign_of(select(half_exp(x), 0.5 * (grown + grown / (grown + 1)), abs(x) < 10), x);
}

fn cosh_of(x: f32, alpha: f32, beta: f32) -> f32 {
  let half = half_exp(x);
  return half + 0.25 / half;
}

fn asinh_of(x: f32, alpha: f32, beta: f32) -> f32 {
  let size = abs(x);
  if (size > 1e4) { return with_sign_of(log_of(size, 0, 0) + 0.693147181, x); }
  return with_sign_of(log1p_of(size + x * x / (1 + sqrt(1 + x * x))), x);
}

fn acosh_of(x: f32, alpha: f32, beta: f32) -> f32 {
  if (x < 1) { return not_a_number(); }
  if (x > 1e4) { return log_of(x, 0, 0) + 0.693147181; }
  return log1p_of(x - 1 + sqrt_of((x - 1) * (x + 1), 0, 0));
}

fn atanh_of(x: f32, alpha: f32, beta: f32) -> f32 {
  let size = abs(x);
  if (size >= 1) { return select(not_a_number(), with_sign_of(infinity(), x), size == 1); }
  return with_sign_of(0.5 * log1p_of(2 * size / (1 - size)), x);
}

// |x| to the power of y, where neither is zero or NaN.
fn magnitude_power(x: f32, y: f32) -> f32 {
  let size = abs_of(x, 0, 0);
  if (size == 1) { return 1; }
  let limit = select(0, infinity(), (size > 1) != has_minus_sign(y));
  if (is_zero(x) || is_infinite(x) || is_infinite(y)) { return limit; }
  let parts = log_parts(x);
  let fraction = y * parts.y * 1.44269504;
  let exponent = round(y * parts.x + fraction);
  if (abs(y) > 1e10 || abs(exponent) > 160) { return limit; }
  // Products are exact where the result is, as in 10^3.
  if (y == round(y) && abs(y) <= 32 && abs(exponent) < 126) {
    var product = 1.0;
    for (var bit = 32u; bit != 0; bit >>= 1) {
      product *= product * select(1, size, (u32(abs(y)) & bit) != 0);
    }
    return select(product, divide(1, product), y < 0);
  }
  // The leading bits of y have an exact product with the exponent of x.
  let leading = from_bits(bitcast<u32>(y) & 0xfffff000u);
  let rest = fma(leading, parts.x, -exponent) + fma(y - leading, parts.x, fraction);
  return scaled_exp(rest * 0.693147181, exponent);
}

fn pow_of(x: f32, y: f32) -> f32 {
  if (is_zero(y) || bitcast<u32>(x) == 0x3f800000u) { return 1; }
  if (is_nan(x) || is_nan(y)) { return not_a_number(); }
  let is_whole = magnitude_bits(y) == magnitude_bits(round(y));
  if (!is_whole && has_minus_sign(x) && is_finite(x) && !is_zero(x)) { return not_a_number(); }
  let is_odd = is_whole && abs(y) < 0x1p24 && (i32(y) & 1) != 0;
  return with_sign_of(magnitude_power(x, y), select(1, x, is_odd));
}

// The exact remainder, by long division of the significands, eight bits at a time.
fn fmod_of(x: f32, y: f32) -> f32 {
  if (!is_finite(x) || is_nan(y) || is_zero(y)) { return not_a_number(); }
  if (magnitude_bits(x) < magnitude_bits(y)) { return x; }
  let dividend = float_parts(x);
  let divisor = float_parts(y);
  var rest = dividend.significand % divisor.significand;
  for (var places = dividend.exponent - divisor.exponent; places > 0; places -= 8) {
    rest = (rest << u32(min(places, 8))) % divisor.significand;
  }
  let exponent = divisor.exponent - 23;
  let size = f32(rest) * power_of_two(exponent >> 1) * power_of_two(exponent - (exponent >> 1));
  return with_sign_of(size, x);
}

fn mod_of(x: f32, y: f32) -> f32 {
  let rest = fmod_of(x, y);
  if (is_zero(rest)) { return with_sign_of(rest, y); }
  return select(rest, rest + y, has_minus_sign(rest) != has_minus_sign(y));
}
