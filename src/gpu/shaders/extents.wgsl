// KeyExtents of ops/heads.h: how many keys a batch entry has, and which lies at its first query.

// A number that does not fit becomes the nearest that does.
fn narrowed(value: vec2u) -> i32 {
  let sign = i32(value.y) >> 31;
  return select(0x7fffffff ^ sign, i32(value.x), i32(value.y) == sign && i32(value.x) >> 31 == sign);
}

fn widened(value: i32) -> vec2u { return vec2u(vec2(value, value >> 31)); }

#if lengths
fn given_length(batch: i32) -> vec2u {
#if LONG_LENGTHS
  return lengths(batch);
#else
  return widened(lengths(batch));
#endif
}

fn valid_length(batch: i32) -> i32 {
  return min(max(narrowed(given_length(batch)), p.least_length), p.most_length);
}
#endif

fn extent_of(batch: i32) -> vec2i {
#if lengths
  let keys = valid_length(batch) + p.length_shift;
  return vec2(min(keys, p.extent.x), select(p.extent.y, keys - p.last_queries, p.last_queries > 0));
#else
  return p.extent.xy;
#endif
}
