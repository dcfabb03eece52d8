// Transposes matrices in tiles, so that both the reads and the writes of neighbours are adjacent.

// The spare column keeps a column's elements in different banks.
var<workgroup> tile: array<array<x_type, 33>, 32>;

fn main(group: i32, thread: i32) {
  let corner = 32 * vec2(group % p.size.z, group / p.size.z % p.size.w);
  let matrix = group / (p.size.z * p.size.w);
  let lane = thread & 31;
  for (var line = thread >> 5; line < 32; line += 4) {
    let place = corner + vec2(line, lane);
    if (all(place < p.size.xy)) {
      tile[line][lane] = x(dot(vec4(place, matrix, 1), p.x_steps));
    }
  }
  workgroupBarrier();
  for (var line = thread >> 5; line < 32; line += 4) {
    let place = corner + vec2(lane, line);
    if (all(place < p.size.xy)) {
      put_y(dot(vec4(place, matrix, 1), p.y_steps), tile[lane][line]);
    }
  }
}
