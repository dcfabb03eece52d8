// A convolution whose groups have one input channel each. A thread takes four output channels of
// four pixels in a row, so that it reads each weight once for all of those.
#include epilogue
#include places

const NOWHERE = -1;

// The input that a tap of an output reads along one axis.
fn source(output: i32, tap: i32, axis: i32) -> i32 {
#if TRANSPOSED
  let reach = output + p.pad[axis] - tap * p.dilation[axis];
  let place = select(NOWHERE, reach / p.stride[axis], reach >= 0 && reach % p.stride[axis] == 0);
#else
  let place = output * p.stride[axis] + tap * p.dilation[axis] - p.pad[axis];
#endif
  return select(NOWHERE, place, u32(place) < u32(p.input[axis]));
}

// What a pixel of the line that starts at `line` adds to its sums.
fn term(line: i32, place: i32, channels: vec4i, weights: vec4f) -> vec4f {
  if (place == NOWHERE) { return vec4f(); }
  let at = line + place * p.x_steps.y + channels * p.x_steps.z;
#if WIDE_RESULTS
  return weights * x4(at.x);
#else
  return weights * vec4(x(at.x), x(at.y), x(at.z), x(at.w));
#endif
}

fn element(index: i32) {
  let quads = (p.outputs + 3) / 4;
  let runs = i32(u32(index) / u32(quads));
  let channel = 4 * (index - runs * quads);
  let place = place_of(runs, vec3(p.output.xy, (p.output.z + 3) / 4)) * vec4(1, 1, 4, 1);
  let channels = min(channel + vec4(0, 1, 2, 3), vec4(p.outputs - 1)) / (p.outputs / p.inputs);

  var sums: mat4x4f;
  for (var deep = 0; deep < p.kernel.x; deep++) {
    let plane = source(place.x, deep, 0);
    for (var down = 0; down < p.kernel.y; down++) {
      let row = source(place.y, down, 1);
      if (plane == NOWHERE || row == NOWHERE) { continue; }
      let line = place.w * p.x_steps.x + index_of(vec3(plane, row, 0), p.input.xyz) * p.x_steps.y;
      for (var along = 0; along < p.kernel.z; along++) {
        let weights = w4(index_of(vec3(deep, down, along), p.kernel.xyz) * p.outputs + channel);
        sums += mat4x4f(term(line, source(place.z, along, 2), channels, weights),
                        term(line, source(place.z + 1, along, 2), channels, weights),
                        term(line, source(place.z + 2, along, 2), channels, weights),
                        term(line, source(place.z + 3, along, 2), channels, weights));
      }
    }
  }
  let first = dot(vec3(place.w, index_of(place.xyz, p.output.xyz), channel), p.y_steps.xyz);
  for (var i = 0; i < min(p.output.z - place.z, 4); i++) {
    finish(sums[i], channel, first + i * p.y_steps.y, p.y_steps.z, p.outputs - channel);
  }
}
