// A convolution as a product whose A is never built. It has a row for each output pixel, and its
// depth runs over the taps and, within each, a group's input channels. There is one product for
// each group, and in a transposed convolution for each phase: see ops/conv.cpp.
#include epilogue
#include places
#include tiles

var<private> own_group: i32;
var<private> phase: vec3i;
var<private> first_tap: vec3i;
// For each of this thread's rows: the input's place at the first tap, and where its image starts,
// which is negative past the last row.
var<private> corners: array<vec4i, 4>;

#if TRANSPOSED
// The first tap that lands on this phase, or one past the kernel.
fn find_first_tap(axis: i32) -> i32 {
  for (var tap = 0; tap < min(p.tap_step[axis], p.kernel[axis]); tap++) {
    // Vulkan leaves the remainder of a negative number open, and naga may pass it on as it is.
    if (abs(phase[axis] + p.pad[axis] - tap * p.dilation[axis]) % p.stride[axis] == 0) { return tap; }
  }
  return p.kernel[axis];
}
#endif

fn corner_of(row: i32) -> vec4i {
  let place = place_of(row, p.places.xyz);
#if TRANSPOSED
  let corner = place.xyz + (phase + p.pad.xyz - first_tap * p.dilation.xyz) / p.stride.xyz;
#else
  let corner = place.xyz * p.stride.xyz - p.pad.xyz;
#endif
  let start = place.w * p.x_steps.x + own_group * p.group_inputs * p.x_steps.z;
  return vec4(corner, select(-1, start, row < p.rows));
}

fn begin(product: i32, row: i32) {
  own_group = product;
#if TRANSPOSED
  let place = place_of(product, p.phases.xyz);
  phase = place.xyz;
  own_group = place.w;
  first_tap = vec3(find_first_tap(0), find_first_tap(1), find_first_tap(2));
#endif
  corners = array(corner_of(row), corner_of(row + 1), corner_of(row + 2), corner_of(row + 3));
}

struct Tap {
  exists: bool,
  channel: i32,
  shift: vec3i,  // from a corner
  number: i32,   // in the kernel
}

fn tap_at(k: i32) -> Tap {
  let count = i32(u32(k) / u32(p.group_inputs));
  let channel = k - count * p.group_inputs;
#if TRANSPOSED
  let steps = place_of(count, p.taps.xyz).xyz * p.tap_step.xyz;
  let tap = first_tap + steps;
  let exists = (k < p.depth) & is_within(tap, p.kernel.xyz);
  return Tap(exists, channel, -steps * p.dilation.xyz / p.stride.xyz, index_of(tap, p.kernel.xyz));
#else
  return Tap(k < p.depth, channel, place_of(count, p.taps.xyz).xyz * p.dilation.xyz, count);
#endif
}

// Where each of the four rows finds a tap's pixel, or a negative number for padding.
fn pixels_at(tap: Tap) -> vec4i {
  return vec4(pixel_at(corners[0], tap), pixel_at(corners[1], tap), pixel_at(corners[2], tap),
              pixel_at(corners[3], tap));
}

fn pixel_at(corner: vec4i, tap: Tap) -> i32 {
  let place = corner.xyz + tap.shift;
  let exists = tap.exists & (corner.w >= 0) & is_within(place, p.input.xyz);
  return select(-1, corner.w + index_of(place, p.input.xyz) * p.x_steps.y, exists);
}

#if X_WIDE
// The pixels of the tap that the depth has reached, and the depths at which that starts and ends.
var<private> pixels: vec4i;
var<private> tap_start: i32;
var<private> tap_end: i32;

fn channels_of(pixel: i32, channel: i32) -> vec4f {
  return select(vec4f(), x4(max(pixel, 0) + channel), pixel >= 0);
}

fn block_of_a(k: i32) -> mat4x4f {
  if (k >= tap_end) {
    let tap = tap_at(k);
    pixels = pixels_at(tap);
    tap_start = k - tap.channel;
    tap_end = tap_start + p.group_inputs;
  }
  let channel = k - tap_start;
  return mat4x4f(channels_of(pixels.x, channel), channels_of(pixels.y, channel),
                 channels_of(pixels.z, channel), channels_of(pixels.w, channel));
}
#else
fn block_of_a(k: i32) -> mat4x4f {
  var columns: mat4x4f;
  for (var i = 0; i < 4; i++) {
    let tap = tap_at(k + i);
    let pixels = pixels_at(tap);
    let at = max(pixels, vec4(0)) + tap.channel * p.x_steps.z;
    columns[i] = select(vec4f(), vec4(x(at.x), x(at.y), x(at.z), x(at.w)), pixels >= vec4(0));
  }
  return transpose(columns);
}
#endif

// Columns past the last are never stored, so what they hold does not matter.
fn row_of_b(k: i32, column: i32) -> vec4f {
#if TRANSPOSED
  let tap = tap_at(k);
  let row = tap.number * p.inputs + own_group * p.group_inputs + tap.channel;
  return select(vec4f(), w4(row * p.columns + column), tap.exists);
#else
  return select(vec4f(), w4(k * p.outputs + own_group * p.columns + column), k < p.depth);
#endif
}

fn block_of_b(k: i32, column: i32) -> mat4x4f {
  return mat4x4f(row_of_b(k, column), row_of_b(k + 1, column), row_of_b(k + 2, column),
                 row_of_b(k + 3, column));
}

fn store(row: i32, column: i32, sums: vec4f) {
#if TRANSPOSED
  let place = place_of(row, p.places.xyz);
  let output = place.xyz * p.phases.xyz + phase;
  if (!is_within(output, p.output.xyz)) { return; }
  let image = place.w;
  let pixel = index_of(output, p.output.xyz);
#else
  let pixels = p.output.x * p.output.y * p.output.z;
  let image = i32(u32(row) / u32(pixels));
  let pixel = row - image * pixels;
#endif
  let channel = own_group * p.columns + column;
  finish(sums, channel, dot(vec3(image, pixel, channel), p.y_steps.xyz), p.y_steps.z,
         p.columns - column);
}
