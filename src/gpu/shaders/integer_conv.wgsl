// A convolution of bytes as a product whose x is never built. It has a row for each output pixel,
// and its depth runs over the taps and, within each, a group's input channels. There is one product
// for each group. The padding holds the zero point.
#include integer_tiles
#include places

var<private> own_group: i32;
var<private> padding: u32;
// For each of this thread's rows: the input's place at the first tap, and where its image starts.
var<private> corners: array<vec4i, 4>;

// The last row stands in for those past it.
fn corner_of(row: i32) -> vec4i {
  let place = place_of(min(row, p.rows - 1), p.output.xyz);
  let start = place.w * p.x_steps.x + own_group * p.group_inputs * p.x_steps.z;
  return vec4(place.xyz * p.stride.xyz - p.pad.xyz, start);
}

fn begin(product: i32, row: i32) -> i32 {
  own_group = product;
  corners = array(corner_of(row), corner_of(row + 1), corner_of(row + 2), corner_of(row + 3));
#if X_WIDE
  padding = zero_of_x() * ONES;
#else
  padding = zero_of_x();
#endif
  return product * p.columns;
}

// A word if the channels lie in such, and otherwise a byte.
fn pixel_at(corner: vec4i) -> u32 {
  if (!is_within(corner.xyz, p.input.xyz)) { return padding; }
  let at = corner.w + index_of(corner.xyz, p.input.xyz) * p.x_steps.y;
#if X_WIDE
  return word_of_x(at);
#else
  return byte_of_x(at);
#endif
}

fn pixels_at(k: i32) -> vec4u {
  let tap = i32(u32(k) / u32(p.group_inputs));
  let channel = k - tap * p.group_inputs;
  let shift = vec4(place_of(tap, p.kernel.xyz).xyz * p.dilation.xyz, channel * p.x_steps.z);
  return vec4(pixel_at(corners[0] + shift), pixel_at(corners[1] + shift),
              pixel_at(corners[2] + shift), pixel_at(corners[3] + shift));
}

fn words_of_x(k: i32) -> vec4u {
#if X_WIDE
  return pixels_at(k);
#else
  var words = vec4u();
  for (var i = 0; i < min(p.depth - k, 4); i++) { words |= pixels_at(k + i) << vec4(8 * u32(i)); }
  return words;
#endif
}

fn store(row: i32, column: i32, sums: vec4u, rescaling: Rescaling) {
  let pixels = p.output.x * p.output.y * p.output.z;
  let image = i32(u32(row) / u32(pixels));
  let place = vec3(image, row - image * pixels, own_group * p.columns + column);
  store_sums(sums, rescaling, dot(place, p.y_steps.xyz), p.y_steps.z, p.columns - column);
}
