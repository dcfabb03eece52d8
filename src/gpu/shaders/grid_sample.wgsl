// GridSample. A thread takes one point of a few channels.
#include bits

// A tap that lies outside has no weight.
struct Taps { places: vec4i, weights: vec4f, count: i32 }

fn padded(places: vec4i, length: i32) -> vec4i {
  if (p.pads_zeros != 0) { return places; }
  if (p.reflects == 0 || length == 1) { return clamp(places, vec4(0), vec4(length - 1)); }
  // The mirrors stand on the outermost pixels, or on their outer edges.
  let edge = 1 - p.aligns_corners;
  let period = 2 * (length - p.aligns_corners);
  let turned = select(places, -places - edge, places < vec4(0)) % period;
  return min(turned, period - edge - turned);
}

fn taps_at(given: f32, length: i32) -> Taps {
  let scale = f32(length - p.aligns_corners) / 2;
  // Further out, the padding stays the same or repeats.
  var near = clamp(given, -8, 8);
  if (p.reflects != 0 && abs(given) > 8) { near = given - 4 * floor(given * 0.25); }
  var is_lost = false;
  if (!is_finite(given)) {
    near = select(8f, -8f, is_nan(given) || bitcast<i32>(given) < 0);
#if CUBIC
    is_lost = p.pads_zeros != 0 || p.reflects != 0;
#else
    is_lost = p.pads_zeros != 0 || (p.reflects != 0 && scale > 0);
#endif
  }
  // The place is the sum of two parts. The large one is exact on an axis of up to 3600.
  let head = floor(near * 512) * 0x1p-9;
  let rough = head * scale + f32(length - 1) / 2;
  let rest = (near - head) * scale;
  var taps: Taps;
#if NEAREST
  taps = Taps(vec4(i32(round_even(rough + rest))), vec4(1), 1);
#else
  let ahead = (rough - floor(rough)) + rest;
  let first = i32(floor(rough) + floor(ahead));
  let t = ahead - floor(ahead);
#endif
#if LINEAR
  taps = Taps(first + vec4(0, 1, 0, 0), vec4(1 - t, t, 0, 0), 2);
#endif
#if CUBIC
  // Keys's cubic, as in ops/image/cubic.h.
  let d = vec2(t, 1 - t);
  let inner = ((p.cubic + 2) * d - (p.cubic + 3)) * d * d + 1;
  let outer = p.cubic * d * d.yx * d.yx;
  taps = Taps(first + vec4(-1, 0, 1, 2), vec4(outer.x, inner, outer.y), 4);
#endif
  taps.places = padded(taps.places, length);
  taps.weights = select(vec4f(), taps.weights, vec4u(taps.places) < vec4(u32(select(length, 0, is_lost))));
  return taps;
}

fn taps_of(point: i32, axis: i32) -> Taps {
  if (axis >= $RANK) { return Taps(vec4(0), vec4(1), 1); }
  return taps_at(grid(point * $RANK + axis), p.lengths[axis]);
}

fn element(index: i32) {
  let bundles = (p.channels + $CHANNELS - 1) / $CHANNELS;
  let point = index % p.points;
  let image = index / p.points / bundles;
  let first = index / p.points % bundles * $CHANNELS;
  let across = taps_of(image * p.points + point, 0);
  let down = taps_of(image * p.points + point, 1);
  let deep = taps_of(image * p.points + point, 2);
  for (var channel = first; channel < min(first + $CHANNELS, p.channels); channel++) {
    let plane = image * p.channels + channel;
    var sum = 0f;
    for (var i = 0; i < deep.count; i++) {
      for (var j = 0; j < down.count; j++) {
        let line = ((plane * p.lengths.z + deep.places[i]) * p.lengths.y + down.places[j]) * p.lengths.x;
        for (var k = 0; k < across.count; k++) {
          let weight = deep.weights[i] * down.weights[j] * across.weights[k];
          if (weight == 0) { continue; }
#if NEAREST
          sum = x(line + across.places[k]);
#else
          sum += weight * x(line + across.places[k]);
#endif
        }
      }
    }
    put_y(plane * p.points + point, sum);
  }
}
