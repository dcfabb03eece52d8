// onnxlet.QuantizedAdd. A thread takes a word of the sum.
#include rounding
#if BROADCASTS
#include box
#endif

fn element(index: i32) {
#if BROADCASTS
  var left: vec4i;
  var right: vec4i;
  for (var lane = 0; lane < min(p.size - 4 * index, 4); lane++) {
    let at = box_offsets(4 * index + lane).low;
    left[lane] = i32(a(at.x));
    right[lane] = i32(b(at.y));
  }
#else
  let left = vec4i(a4(4 * index));
  let right = vec4i(b4(4 * index));
#endif
  let real = unfused(vec4f(left - p.zeros.x) * p.a_scale) +
             unfused(vec4f(right - p.zeros.y) * p.b_scale);
  let levels = steps_in_each(quotients(real, p.y_scale)) + p.zeros.z;
  put_y4(4 * index, vec4<y_type>(clamp(levels, vec4(p.low), vec4(p.high))));
}
