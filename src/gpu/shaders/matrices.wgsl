// The operands of a batch of plain products, in blocks as tiles.wgsl takes them.
#include epilogue
#if BATCH
#include box
#endif

// Where the present product's A, B and result start.
var<private> starts: vec3i;

fn find_product(product: i32) {
#if BATCH
  let matrices = box_offsets(product).low.xy;
  starts = vec3(matrices, product) * vec3(p.a_size, p.depth * p.columns, p.rows * p.columns);
#endif
}

// Which of four elements are there, from a place in one line of a matrix with size.x lines of size.y.
// The others are loaded all the same, which WGSL makes harmless, and which spares a branch.
fn are_within(line: i32, place: i32, size: vec2i, is_wide: bool) -> vec4<bool> {
  let places = select(place + vec4(0, 1, 2, 3), vec4(place), is_wide);
  return vec4(line < size.x) & (places < size.yyyy);
}

fn line_of_a(line: i32, place: i32, size: vec2i) -> vec4f {
  let loaded = a4(starts.x + line * size.y + place);
  return select(vec4f(), loaded, are_within(line, place, size, $A_WIDE == 1));
}

fn line_of_b(line: i32, place: i32, size: vec2i) -> vec4f {
  let loaded = b4(starts.y + line * size.y + place);
  return select(vec4f(), loaded, are_within(line, place, size, $B_WIDE == 1));
}

fn lines_of_a(line: i32, place: i32, size: vec2i) -> mat4x4f {
  return mat4x4f(line_of_a(line, place, size), line_of_a(line + 1, place, size),
                 line_of_a(line + 2, place, size), line_of_a(line + 3, place, size));
}

fn lines_of_b(line: i32, place: i32, size: vec2i) -> mat4x4f {
  return mat4x4f(line_of_b(line, place, size), line_of_b(line + 1, place, size),
                 line_of_b(line + 2, place, size), line_of_b(line + 3, place, size));
}

fn block_of_b(k: i32, column: i32) -> mat4x4f {
#if B_TRANSPOSED
  return transpose(lines_of_b(column, k, vec2(p.columns, p.depth)));
#else
  return lines_of_b(k, column, vec2(p.depth, p.columns));
#endif
}

fn store(row: i32, column: i32, sums: vec4f) {
  finish(sums, column, starts.z + row * p.columns + column, 1, p.columns - column);
}
