// What the two methods of attention share. A `row` is a batch entry, a head and a query or a key.
// A score of -infinity is only ever told by its bits, and no peak is infinite.
#include bits
#include extents
#if faults
#include fault
#endif
#if CAPS
#include activations
#endif

const LEAST_PEAK = -0x1.fffffep127f;
const HIDDEN_BITS = 0xff800000u;

fn offset_of(row: vec3i, column: i32, steps: vec4i) -> i32 { return dot(vec4(row, column), steps); }

// Four elements of a row, with zeros past its end.
fn query_quad(row: vec3i, column: i32) -> vec4f {
  let at = p.query_first + offset_of(row, column, p.query_steps);
#if WIDE_query
  return query4(at);
#else
  var quad = vec4f();
  for (var i = 0; i < min(4, p.depth - column); i++) { quad[i] = query(at + i * p.query_steps.w); }
  return quad;
#endif
}

fn key_quad(row: vec3i, column: i32) -> vec4f {
  let at = p.key_first + offset_of(row, column, p.key_steps);
#if WIDE_key
  return key4(at);
#else
  var quad = vec4f();
  for (var i = 0; i < min(4, p.depth - column); i++) { quad[i] = key(at + i * p.key_steps.w); }
  return quad;
#endif
}

fn value_quad(row: vec3i, column: i32) -> vec4f {
  let at = p.value_first + offset_of(row, column, p.value_steps);
#if WIDE_value
  return value4(at);
#else
  var quad = vec4f();
  for (var i = 0; i < min(4, p.width - column); i++) { quad[i] = value(at + i * p.value_steps.w); }
  return quad;
#endif
}

fn put_quad(row: vec3i, column: i32, quad: vec4f) {
  let at = p.result_first + offset_of(row, column, p.result_steps);
#if WIDE_result
  put_result4(at, quad);
#else
  for (var i = 0; i < min(4, p.width - column); i++) { put_result(at + i * p.result_steps.w, quad[i]); }
#endif
}

fn check_length(batch: i32) {
#if faults
  let given = given_length(batch);
  if (narrowed(given) < p.least_length || narrowed(given) > p.most_length) {
    report_fault(given, p.reported_bound);
  }
#endif
}

// The first key that a query sees, and the one past the last.
fn visible_keys(extent: vec2i, query_index: i32) -> vec2i {
  let position = query_index + extent.y;
  let begin = clamp(position - p.left, 0, extent.x);
  return vec2(begin, clamp(position + p.right + 1, begin, extent.x));
}

fn is_hidden(score: f32) -> bool { return bitcast<u32>(score) == HIDDEN_BITS; }

// What a mask's element does to a score.
fn added(score: f32, term: f32) -> f32 {
  return select(score + term, term, is_hidden(term) && is_finite(score));
}
fn chosen(score: f32, flag: f32) -> f32 { return select(p.fill, score, flag != 0); }
fn padded(score: f32, flag: f32) -> f32 { return select(added(score, p.fill), score, flag > 0); }

#if mask
fn mask_element(row: vec3i, key_index: i32) -> f32 {
#if MASK_IS_LIST
  let start = select(0, mask(p.mask_starts + row.x), p.mask_starts > 0);
  return f32(key_index >= start && key_index < mask(row.x));
#else
  return f32(mask(p.mask_first + offset_of(row, key_index, p.mask_steps)));
#endif
}
#endif

// The score of a query and a key, given their product.
fn score_of(product: f32, row: vec3i, key_index: i32, extent: vec2i) -> f32 {
  let visible = visible_keys(extent, row.z);
  if (key_index < visible.x || key_index >= visible.y) { return from_bits(HIDDEN_BITS); }
  var score = product * p.scale;
#if CAPS
  score = p.softcap * tanh_of(score / p.softcap, 0, 0);
#endif
#if mask
  score = $APPLY_mask(score, mask_element(row, key_index));
#endif
#if second_mask
  let at = p.second_mask_first + offset_of(row, key_index, p.second_mask_steps);
  score = $APPLY_second_mask(score, f32(second_mask(at)));
#endif
  return score;
}

fn are_finite(scores: vec4f) -> vec4<bool> {
  return (bitcast<vec4u>(scores) & vec4(0x7fffffffu)) < vec4(0x7f800000u);
}

fn as_peaks(scores: vec4f) -> vec4f { return select(vec4(LEAST_PEAK), scores, are_finite(scores)); }

// The weights of finite scores. Halves are subtracted, since their difference cannot overflow.
fn shares_of(scores: vec4f, peaks: vec4f) -> vec4f {
  let half = 0.5 * scores - 0.5 * peaks;
  return select(exp(2 * max(half, vec4(-30))), vec4f(), half < vec4(-30));
}

fn weights_of(scores: vec4f, peaks: vec4f) -> vec4f {
  let others = select(vec4(not_a_number()), vec4f(), bitcast<vec4u>(scores) == vec4(HIDDEN_BITS));
  return select(others, shares_of(as_peaks(scores), peaks), are_finite(scores));
}

fn scaled(columns: mat4x4f, factors: vec4f) -> mat4x4f {
  return mat4x4(columns[0] * factors.x, columns[1] * factors.y, columns[2] * factors.z,
                columns[3] * factors.w);
}

// Whether a row gives zeros, as Attention::is_guarded has it. So does one whose mask adds -infinity
// to every score, even to a NaN.
fn is_guarded(row: vec3i, sum: f32) -> bool {
  if (!is_nan(sum)) { return sum == 0 && p.guards_zero != 0; }
#if GUARDS_MASK
  let visible = visible_keys(extent_of(row.x), row.z);
  for (var index = visible.x; index < visible.y; index++) {
    if (!is_hidden(mask_element(row, index))) { return false; }
  }
  return true;
#else
  return p.guards_nan != 0;
#endif
}

// Stores four columns of a result, given their weighted sums and the sum of the weights.
fn finish(row: vec3i, column: i32, weighted: vec4f, peak: f32, sum: f32) {
#if sinks
  let sink = sinks(row.y);
#else
  let sink = p.sink;
#endif
  let shares = weights_of(vec4(peak, sink, peak, peak), max(vec4(peak), as_peaks(vec4(sink))));
  let total = select(sum * shares.x + shares.y, not_a_number(), is_nan(sum) || is_nan(shares.y));
  var quad = weighted * (shares.x / total);
  if (is_nan(total) || total == 0) { quad = vec4(select(not_a_number(), 0, is_guarded(row, total))); }
  put_quad(row, column, quad);
}
