// Finds a place of a Box (ops/box.h) in each of its tensors.

struct Offsets { low: vec4i, high: vec4i }

fn box_offsets(place: i32) -> Offsets {
  var at: Offsets;
  var rest = u32(place);
  for (var axis = 0; axis < p.box_rank; axis++) {
    var index = rest;
    if (axis + 1 < p.box_rank) {
      let size = u32(box_size(axis));
      rest /= size;
      index -= rest * size;
    }
    at.low += i32(index) * p.box_steps[2 * axis];
    at.high += i32(index) * p.box_steps[2 * axis + 1];
  }
  return at;
}
