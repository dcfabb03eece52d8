// Writes the rows of up to three parts, each as ops/head_rows.h describes it. Threads are counted
// through one part after the other, and each writes $WIDTH elements.
#include extents
#if faults
#include fault
#endif

fn fresh(part: i32, at: i32) -> f32 {
#if target1
  if (part == 1) { return $FRESH1(at); }
#endif
#if target2
  if (part == 2) { return $FRESH2(at); }
#endif
  return $FRESH0(at);
}

fn norm_weight(part: i32, column: i32) -> f32 {
#if norm0
  if (part == 0) { return norm0(column); }
#endif
#if norm1
  if (part == 1) { return norm1(column); }
#endif
  return 1;
}

fn past(part: i32, at: i32) -> vec4f {
#if past0
  if (part == 0) { return vec4f(past0$SUFFIX(at)); }
#endif
#if past1
  if (part == 1) { return vec4f(past1$SUFFIX(at)); }
#endif
#if past2
  if (part == 2) { return vec4f(past2$SUFFIX(at)); }
#endif
  return vec4f();
}

fn store(part: i32, at: i32, quad: vec4f) {
  if (part == 0) { put_target0$SUFFIX(at, quad.$LANES); }
#if target1
  if (part == 1) { put_target1$SUFFIX(at, quad.$LANES); }
#endif
#if target2
  if (part == 2) { put_target2$SUFFIX(at, quad.$LANES); }
#endif
}

// What a row is multiplied by before the weights of its norm.
fn norm_factor(part: i32, start: i32) -> f32 {
#if NORMALIZES
  if (has_norm(part) != 0) {
    var squares = 0f;
    for (var column = 0; column < depth(part); column++) {
      let x = fresh(part, start + column);
      squares += x * x;
    }
    return inverseSqrt(squares / f32(depth(part)) + bitcast<f32>(epsilon_bits(part)));
  }
#endif
  return 1;
}

#if cosines
// Rotation::row_of. A position that the tables lack gives their first row.
fn table_row(batch: i32, token: i32, pair: i32) -> i32 {
  var index = batch * p.id_steps.x + token * p.id_steps.y;
#if streams
  index += streams(pair) * p.id_steps.z;
#endif
#if ids
  var id = ids(index);
#else
  var id = widened(index + extent_of(batch).y);
#endif
  let step = u32(token * p.counts_up);
  id += vec2(step, u32(id.x + step < step));
  var row = narrowed(id);
  if (row < 0 && p.wraps != 0) { row += p.table_rows; }
  if (row >= 0 && row < p.table_rows) { return row; }
#if faults
  report_fault(id, p.table_rows);
#endif
  return 0;
}
#endif

// `row` is the batch entry, the head and the token.
fn new_element(part: i32, row: vec3i, start: i32, column: i32, factor: f32) -> f32 {
  var x = fresh(part, start + column) * factor * norm_weight(part, column);
#if bias
  if (bias_first(part) >= 0) { x += bias(bias_first(part) + row.y * depth(part) + column); }
#endif
#if cosines
  if (rotates(part) != 0 && column < 2 * p.pairs) {
    let pair = select(column % p.pairs, column / 2, p.is_interleaved != 0);
    let is_real = select(column < p.pairs, column % 2 == 0, p.is_interleaved != 0);
    let other = column + select(p.pairs, 1, p.is_interleaved != 0) * select(-1, 1, is_real);
    let partner = fresh(part, start + other) * factor * norm_weight(part, other);
    let at = table_row(row.x, row.z, pair) * p.table_columns + pair;
    x = x * (cosines(at) * p.table_scale) + select(partner, -partner, is_real) * (sines(at) * p.table_scale);
  }
#endif
  return x;
}

fn element(index: i32) {
  let part = i32(index >= first_thread(1)) + i32(index >= first_thread(2));
  let place = (index - first_thread(part)) * $WIDTH;
  let column = place % depth(part);
  let line = first_row(part) + place / depth(part) % rows(part);
  let matrix = place / depth(part) / rows(part);
  let head = vec2(matrix / heads(part), matrix % heads(part));
  var kept = 0;
  if (is_cache(part) != 0) {
    let extent = extent_of(head.x);
    kept = select(extent.x, extent.y, fresh_rows(part) > 0);
  }

  var quad = vec4f();
  if (line >= kept && line - kept < fresh_rows(part)) {
    let row = vec3(head, line - kept);
    let start = dot(vec4(row, 1), p.fresh_steps[part]);
    let factor = norm_factor(part, start);
    for (var i = 0; i < $WIDTH; i++) { quad[i] = new_element(part, row, start, column + i, factor); }
  } else if (line < past_rows(part) && (line < kept || p.overwrites != 0)) {
    quad = past(part, (matrix * past_rows(part) + line) * depth(part) + column);
  }
  store(part, dot(vec4(head, line, 1), p.target_steps[part]) + column, quad);
}
