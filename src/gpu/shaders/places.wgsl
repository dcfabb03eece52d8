// Places in a box of three axes.

// The place of element `index` in a stack of such boxes, and then the number of its box.
fn place_of(index: i32, size: vec3i) -> vec4i {
  let lines = u32(index) / u32(size.z);
  let planes = lines / u32(size.y);
  let boxes = planes / u32(size.x);
  let whole = vec3i(vec3(planes, lines, u32(index)));
  return vec4(whole - vec3i(vec3(boxes, planes, lines)) * size, i32(boxes));
}

fn index_of(place: vec3i, size: vec3i) -> i32 {
  return (place.x * size.y + place.y) * size.z + place.z;
}

fn is_within(place: vec3i, size: vec3i) -> bool { return all(vec3u(place) < vec3u(size)); }
