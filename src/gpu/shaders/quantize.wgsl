// QuantizeLinear and DequantizeLinear. A thread takes four elements.
#include rounding

// Which scale and zero point an element has.
fn entry_of(index: i32) -> i32 {
#if VARIES
  let line = u32(index) / u32(p.inner);
  let outer = line / u32(p.length);
  let block = (line - outer * u32(p.length)) / u32(p.block);
  return dot(vec3(i32(outer), i32(block), index - i32(line) * p.inner), p.steps.xyz);
#else
  return 0;
#endif
}

fn to_precision(value: f32) -> f32 {
#if FLOAT16
  return unpack2x16float(to_float16(value)).x;
#else
#if BFLOAT16
  return from_bits(to_bfloat16(value) << 16);
#else
  return value;
#endif
#endif
}

fn converted(value: x_type, index: i32) -> y_type {
  // Packed types have zeros after their last element.
  if (index >= p.size) { return y_type(); }
  let at = entry_of(index);
#if QUANTIZES
  let ratio = to_precision(quotient(to_precision(f32(value)), to_precision(f32($scale))));
  return y_type(clamp(steps_in(ratio) + i32($zero), p.low, p.high));
#else
  return (f32(value) - f32($zero)) * f32($scale);
#endif
}

fn element(index: i32) {
  let at = 4 * index;
  let values = x4(at);
  put_y4(at, vec4(converted(values.x, at), converted(values.y, at + 1),
                  converted(values.z, at + 2), converted(values.w, at + 3)));
}
