// A pool of up to three axes, on [outer, spatial..., inner]. A thread takes one window, of four
// neighbouring channels where it can.
#include places
#include pooling

// How many taps lie before a place that is this far from the first.
fn taps_before(distance: vec3i) -> vec3i {
  let taps = (distance - 1) / p.dilation.xyz + 1;
  return select(min(taps, p.kernel.xyz), vec3i(), distance <= vec3i());
}

fn element(index: i32) {
  let at = index * $LANES;
  let channel = at % p.inner;
  let place = place_of(at / p.inner, p.output.xyz);
  let start = place.xyz * p.stride.xyz - p.pad.xyz;
  let first = taps_before(-start);
  let end = taps_before(p.input.xyz - start);
  let plane = p.input.x * p.input.y * p.input.z;
  var found: array<Tally, $LANES>;
  for (var lane = 0; lane < $LANES; lane++) { found[lane] = no_tally(); }
  for (var d = first.x; d < end.x; d++) {
    for (var h = first.y; h < end.y; h++) {
      for (var w = first.z; w < end.z; w++) {
        let tap = index_of(start + vec3(d, h, w) * p.dilation.xyz, p.input.xyz);
        let source = (place.w * plane + tap) * p.inner + channel;
#if WIDE
        let values = vec4f(x4(source));
        found[0] = merge(found[0], tally_of(values.x, tap));
        found[1] = merge(found[1], tally_of(values.y, tap));
        found[2] = merge(found[2], tally_of(values.z, tap));
        found[3] = merge(found[3], tally_of(values.w, tap));
#else
        found[0] = merge(found[0], tally_of(f32(x(source)), tap));
#endif
      }
    }
  }
  let padded = taps_before(p.input.xyz + p.pad_end.xyz - start);
  let counts = vec3f(max(select(end - first, padded, p.counts_padding != 0), vec3(1)));
  let count = counts.x * counts.y * counts.z;
#if WIDE
  put_y4(at, vec4<y_type>(vec4(pooled(found[0], count), pooled(found[1], count),
                               pooled(found[2], count), pooled(found[3], count))));
#else
  put_y(at, y_type(pooled(found[0], count)));
#endif
#if indices
  for (var lane = 0; lane < $LANES; lane++) {
    var tap = found[lane].y;
    let is_empty = tap < 0;
    if (p.is_column_major != 0) { tap = index_of(place_of(tap, p.input.xyz).zyx, p.input.zyx); }
    tap += (place.w * p.inner + channel + lane) * plane;
    put_indices(at + lane, select(vec2(u32(tap), 0), vec2(0xffffffffu), is_empty));
  }
#endif
}
