// What the products of bytes share: see ops/integer_product.h. Operands are read as words of four
// unsigned bytes, for which int8 values and their zero points are raised by 128. Sums wrap.
#include rounding

const ONES = 0x01010101u;

// Where the present product starts in x, w and their zero points, and in the scales of both, the
// offset and the bias.
var<private> starts: vec4i;
var<private> real_starts: vec4i;

fn bytes_in(word: u32) -> vec4u { return (vec4(word) >> vec4(0, 8, 16, 24)) & vec4(255); }

fn dot_bytes(a: u32, b: u32) -> u32 {
#if PACKED_DOT
  return dot4U8Packed(a, b);
#else
  return dot(bytes_in(a), bytes_in(b));
#endif
}

fn dots(a: u32, b: vec4u) -> vec4u {
  return vec4(dot_bytes(a, b.x), dot_bytes(a, b.y), dot_bytes(a, b.z), dot_bytes(a, b.w));
}

// The four bytes from byte `at` on, out of the word that holds it and the next.
fn across_words(low: u32, high: u32, at: i32) -> u32 {
  let shift = 8 * u32(at & 3);
  return (low >> shift) | ((high << 1) << (31 - shift));
}

// These give the four bytes from byte `at` on.
fn word_of_x(at: i32) -> u32 {
#if ALIGNED
  return x(at >> 2) ^ u32(p.x_flips);
#else
  return across_words(x(at >> 2), x((at >> 2) + 1), at) ^ u32(p.x_flips);
#endif
}

fn word_of_w(at: i32) -> u32 {
#if ALIGNED
  return w(at >> 2) ^ u32(p.w_flips);
#else
  return across_words(w(at >> 2), w((at >> 2) + 1), at) ^ u32(p.w_flips);
#endif
}

fn byte_of_x(at: i32) -> u32 { return ((x(at >> 2) ^ u32(p.x_flips)) >> (8 * u32(at & 3))) & 255; }

fn zero_of_x() -> u32 {
  let at = starts.z;
  return u32(i32($x_zero) + (p.x_flips & 128));
}

fn w_zero_at(at: i32) -> u32 { return u32(i32($w_zero) + (p.w_flips & 128)); }

// The last column stands in for those past it.
fn four_columns(column: i32) -> vec4i { return min(column + vec4(0, 1, 2, 3), vec4(p.outputs - 1)); }

fn zeros_of_w(column: i32) -> vec4u {
  let at = starts.w + four_columns(column) * p.w_zero_step;
  return vec4(w_zero_at(at.x), w_zero_at(at.y), w_zero_at(at.z), w_zero_at(at.w));
}

// What turns the sums of four columns into outputs.
struct Rescaling {
  offsets: vec4i,
  scales: vec4f,
  biases: vec4f,
#if TO_BYTES
  bounds: vec2i,
  zero: i32,
#endif
}

#if TO_SUMS
fn rescaling_of(column: i32) -> Rescaling { return Rescaling(); }
#else
fn x_scale_at(at: i32) -> f32 { return $x_scale; }
fn w_scale_at(at: i32) -> f32 { return $w_scale; }
fn offset_at(at: i32) -> i32 { return $offset; }
fn addend_at(at: i32) -> f32 { return $addend; }

fn rescaling_of(column: i32) -> Rescaling {
  var result: Rescaling;
  let columns = four_columns(column);
#if TO_BYTES
  let at = 0;
  let unit = $y_scale;
  result.zero = i32($y_zero);
  result.bounds = vec2(p.low, p.high);
  if (p.clamps != 0) {
    let steps = vec2(steps_in(quotient(p.least, unit)), steps_in(quotient(p.most, unit)));
    result.bounds = clamp(steps + result.zero, vec2(p.low), vec2(p.high));
  }
#endif
  for (var lane = 0; lane < 4; lane++) {
    let places = real_starts + columns[lane] * p.real_steps;
    var scale = x_scale_at(places.x) * w_scale_at(places.y);
    var added = addend_at(places.w);
#if TO_BYTES
    scale = quotient(scale, unit);
    added = quotient(added, unit);
#endif
    result.offsets[lane] = offset_at(places.z);
    result.scales[lane] = scale;
    result.biases[lane] = added;
  }
  return result;
}
#endif

#if TO_REALS
#include epilogue
#endif

// Stores the first `count` of four neighbouring columns, which lie `step` apart from `at` on. The
// sums are those of operands less their zero points.
fn store_sums(sums: vec4u, rescaling: Rescaling, at: i32, step: i32, count: i32) {
#if TO_SUMS
  let values = vec4i(sums);
#else
  let reals = unfused(vec4f(vec4i(sums) + rescaling.offsets) * rescaling.scales) + rescaling.biases;
#endif
#if TO_REALS
  finish(reals, 0, at, step, count);
#else
#if TO_BYTES
  let levels = steps_in_each(reals) + rescaling.zero;
  let values = vec4u(min(max(levels, rescaling.bounds.xxxx), rescaling.bounds.yyyy));
#endif
#if WIDE_RESULTS
  put_y4(at, values);
#else
  for (var lane = 0; lane < min(count, 4); lane++) { put_y(at + lane * step, values[lane]); }
#endif
#endif
}
