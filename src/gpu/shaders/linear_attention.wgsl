// The recurrence of linear attention. The columns of a state do not affect each other, so a
// workgroup takes 32 of them through all tokens. A thread keeps four columns of every eighth row.

var<workgroup> partial: array<vec4f, 64>;

// The sum over the threads that have the same columns.
fn column_sums(own: vec4f, thread: i32) -> vec4f {
  partial[thread] = own;
  workgroupBarrier();
  var sums = vec4f();
  for (var other = thread % 8; other < 64; other += 8) { sums += partial[other]; }
  workgroupBarrier();
  return sums;
}

fn main(group: i32, thread: i32) {
  let tiles = (p.width + 31) / 32;
  let matrix = group / tiles;
  let batch = matrix / p.heads;
  let head = matrix % p.heads;
  let column = group % tiles * 32 + thread % 8 * 4;
  let columns = min(4, p.width - column);
  let slice = thread / 8;
  let corner = (matrix * p.depth + slice) * p.width + column;

  var state: array<vec4f, $ROWS>;
#if past
  for (var i = 0; i < $ROWS; i++) {
    var quad = vec4f();
    for (var j = 0; j < columns && slice + 8 * i < p.depth; j++) {
      quad[j] = past(corner + 8 * i * p.width + j);
    }
    state[i] = quad;
  }
#endif

  for (var token = 0; token < p.tokens; token++) {
    let key_at = dot(vec4(batch, head / p.shared_keys, token, slice), p.key_steps);
    var keys: array<f32, $ROWS>;
    var recalled = vec4f();
    for (var i = 0; i < $ROWS; i++) {
      if (slice + 8 * i >= p.depth) { continue; }
      keys[i] = key(key_at + 8 * i);
#if decay
      state[i] *= exp(decay(dot(vec4(batch, head, token, slice + 8 * i), p.decay_steps)));
#endif
      recalled += keys[i] * state[i];
    }
    let value_at = dot(vec4(batch, head, token, column), p.value_steps);
    var written = vec4f();
    for (var j = 0; j < columns; j++) { written[j] = value(value_at + j); }
#if rate
    written = (written - column_sums(recalled, thread)) * rate(dot(vec4(batch, head, token, 0), p.rate_steps));
#endif
    for (var i = 0; i < $ROWS; i++) { state[i] += keys[i] * written; }

    for (var reader = head * p.group; reader < (head + 1) * p.group; reader++) {
      let query_at = dot(vec4(batch, reader / p.shared_queries, token, slice), p.query_steps);
      var own = vec4f();
      for (var i = 0; i < $ROWS; i++) {
        if (slice + 8 * i < p.depth) { own += query(query_at + 8 * i) * state[i]; }
      }
      let sums = column_sums(own, thread) * p.scale;
      if (slice < columns) {
        put_result(dot(vec4(batch, reader, token, column + slice), p.result_steps), sums[slice]);
      }
    }
  }

  for (var i = 0; i < $ROWS; i++) {
    let quad = state[i];
    for (var j = 0; j < columns && slice + 8 * i < p.depth; j++) {
      put_present(corner + 8 * i * p.width + j, quad[j]);
    }
  }
}
