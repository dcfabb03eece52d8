// A convolution of bytes whose groups have one input channel each. A thread takes four output
// channels of four pixels in a row, so that it reads each weight once for all of those.
#include integer_product
#include places

// What a pixel of the line that starts at `line` adds to its sums.
fn term(line: i32, place: i32, channels: vec4i, zero: u32, weights: vec4u) -> vec4u {
  if (u32(place) >= u32(p.input.z)) { return vec4u(); }
  let at = line + place * p.x_steps.y + channels * p.x_steps.z;
#if X_WIDE
  let bytes = bytes_in(word_of_x(at.x));
#else
  let bytes = vec4(byte_of_x(at.x), byte_of_x(at.y), byte_of_x(at.z), byte_of_x(at.w));
#endif
  return (bytes - zero) * weights;
}

fn element(index: i32) {
  let quads = (p.outputs + 3) / 4;
  let runs = i32(u32(index) / u32(quads));
  let channel = 4 * (index - runs * quads);
  let place = place_of(runs, vec3(p.output.xy, (p.output.z + 3) / 4)) * vec4(1, 1, 4, 1);
  let corner = place.xyz * p.stride.xyz - p.pad.xyz;
  let channels = four_columns(channel) / p.multiplier;
  let zero = zero_of_x();
  let w_zeros = zeros_of_w(channel);

  var sums: array<vec4u, 4>;
  for (var deep = 0; deep < p.kernel.x; deep++) {
    for (var down = 0; down < p.kernel.y; down++) {
      let source = corner.xy + vec2(deep, down) * p.dilation.xy;
      if (any(vec2u(source) >= vec2u(p.input.xy))) { continue; }
      let line = place.w * p.x_steps.x + index_of(vec3(source, 0), p.input.xyz) * p.x_steps.y;
      for (var along = 0; along < p.kernel.z; along++) {
        let tap = index_of(vec3(deep, down, along), p.kernel.xyz);
        let weights = bytes_in(word_of_w(tap * p.outputs + channel)) - w_zeros;
        let places = corner.z + along * p.dilation.z + vec4(0, 1, 2, 3) * p.stride.z;
        sums[0] += term(line, places.x, channels, zero, weights);
        sums[1] += term(line, places.y, channels, zero, weights);
        sums[2] += term(line, places.z, channels, zero, weights);
        sums[3] += term(line, places.w, channels, zero, weights);
      }
    }
  }
  let rescaling = rescaling_of(channel);
  let first = dot(vec3(place.w, index_of(place.xyz, p.output.xyz), channel), p.y_steps.xyz);
  var pixels = sums;
  for (var i = 0; i < min(p.output.z - place.z, 4); i++) {
    store_sums(pixels[i], rescaling, first + i * p.y_steps.y, p.y_steps.z, p.outputs - channel);
  }
}
