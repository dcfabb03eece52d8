// DynamicQuantizeLinear. `values` are few, and have the range of x. Each workgroup works the grid
// out of them for itself, as kernels/int8/quantize.cpp does, and quantizes a share of x.
#include rounding
#include value_range

fn main(group: i32, thread: i32) {
  let range = range_of(4 * thread, 4 * $THREADS);
  let is_empty = (magnitude_bits(range.x) | magnitude_bits(range.y)) == 0;
  let scale = select(quotient(range.y - range.x, 255), 1, is_empty);
  let zero = clamp(steps_in(quotient(-range.x, scale)), 0, 255);
  if (group == 0 && thread == 0) {
    put_y_scale(0, scale);
    put_y_zero4(0, vec4(u32(zero), 0, 0, 0));
  }
  for (var at = 4 * (group * $THREADS + thread); at < p.size; at += 4 * $THREADS * p.count) {
    put_y4(at, vec4u(clamp(steps_in_each(quotients(x4(at), scale)) + zero, vec4(0), vec4(255))));
  }
}
