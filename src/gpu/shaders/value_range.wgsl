// The smallest range that holds 0 and the elements of `values`, NaNs aside.
#include bits

// The magnitudes of both ends. Those of floats are in the order of their bits.
var<workgroup> ends: array<atomic<u32>, 2>;

// Of the workgroup's threads together, each of which takes four elements at every step.
fn range_of(first: i32, step: i32) -> vec2f {
  var below = vec4u();
  var above = vec4u();
  for (var at = first; at < p.value_count; at += step) {
    let bits = bitcast<vec4u>(values4(at));
    let magnitudes = bits & vec4(0x7fffffffu);
    let counts = (magnitudes <= vec4(0x7f800000u)) & (at + vec4(0, 1, 2, 3) < vec4(p.value_count));
    below = max(below, select(vec4u(), magnitudes, counts & (bits != magnitudes)));
    above = max(above, select(vec4u(), magnitudes, counts & (bits == magnitudes)));
  }
  atomicMax(&ends[0], max(max(below.x, below.y), max(below.z, below.w)));
  atomicMax(&ends[1], max(max(above.x, above.y), max(above.z, above.w)));
  workgroupBarrier();
  return vec2(from_bits(atomicLoad(&ends[0]) | 0x80000000u), from_bits(atomicLoad(&ends[1])));
}
