// A product of lines of bytes in square tiles, for the shaders that say where x and y lie. They
// define:
//
//   begin(product, row) -> i32        before the rest; this thread will load the four rows from
//                                     `row` on. It returns the product's first column of w.
//   words_of_x(k) -> vec4u            a word from each of those rows, as words_of_w gives them
//   store(row, column, sums, rescaling)    four results, of which the first is within the product
#include integer_lines

#if DOUBLE
const SPAN = 2;
#else
const SPAN = 1;
#endif
// A quad is four lines. Each of 8 x 8 threads multiplies SPAN quads of x by SPAN quads of w.
const QUADS = 8 * SPAN;
// The words of each line that one round takes, and the threads that load those of one quad.
const WORDS = 8;
const LOADERS = 64 / QUADS;
// The spare place keeps the loaders of a quad in different banks.
const PITCH = QUADS + 1;

var<workgroup> tile_x: array<vec4u, WORDS * PITCH>;
var<workgroup> tile_w: array<vec4u, WORDS * PITCH>;

struct Block { a: vec4u, b: vec4u, c: vec4u, d: vec4u }

fn add_product(sums: Block, left: vec4u, right: vec4u) -> Block {
  return Block(sums.a + dots(left.x, right), sums.b + dots(left.y, right),
               sums.c + dots(left.z, right), sums.d + dots(left.w, right));
}

// By now the tiles hold what each loader's bytes add up to.
fn store_block(corner: vec3i, quads: vec2i, sums: Block) {
  let place = corner.xy + 4 * quads;
  if (place.x >= p.rows || place.y >= p.columns) { return; }
  var x_sums = vec4u();
  var w_sums = vec4u();
  for (var loader = 0; loader < LOADERS; loader++) {
    x_sums += tile_x[loader * PITCH + quads.x];
    w_sums += tile_w[loader * PITCH + quads.y];
  }
  let w_zeros = zeros_of_w(corner.z + place.y);
  let terms = column_terms(w_sums, w_zeros);
  let rescaling = rescaling_of(corner.z + place.y);
  var rows = array(sums.a, sums.b, sums.c, sums.d);
  for (var i = 0; i < min(p.rows - place.x, 4); i++) {
    store(place.x + i, place.y, rows[i] + terms - x_sums[i] * w_zeros, rescaling);
  }
}

fn main(group: i32, thread: i32) {
  let tiles = (vec2(p.rows, p.columns) - 1) / (4 * QUADS) + 1;
  let first = 4 * QUADS * vec2(group / tiles.y % tiles.x, group % tiles.y);
  let quad = thread / LOADERS;
  let loader = thread % LOADERS;
  let own = vec2(thread / 8, thread % 8);
  let first_of_w = begin(group / (tiles.x * tiles.y), first.x + 4 * quad);

  var sums: array<Block, SPAN * SPAN>;
  var x_sums = vec4u();
  var w_sums = vec4u();
  for (var start = 0; start < p.depth; start += 4 * WORDS) {
    for (var word = loader; word < WORDS; word += LOADERS) {
      let k = start + 4 * word;
      var left = vec4u();
      var right = vec4u();
      if (k < p.depth) {
        left = words_of_x(k);
        right = words_of_w(first_of_w + first.y + 4 * quad, k);
      }
      x_sums += dots(ONES, left);
      w_sums += dots(ONES, right);
      tile_x[word * PITCH + quad] = left;
      tile_w[word * PITCH + quad] = right;
    }
    workgroupBarrier();
    for (var word = 0; word < WORDS; word++) {
      let upper = tile_x[word * PITCH + own.x];
      let near = tile_w[word * PITCH + own.y];
      sums[0] = add_product(sums[0], upper, near);
#if DOUBLE
      let far = tile_w[word * PITCH + own.y + 8];
      sums[1] = add_product(sums[1], upper, far);
      let lower = tile_x[word * PITCH + own.x + 8];
      sums[2] = add_product(sums[2], lower, near);
      sums[3] = add_product(sums[3], lower, far);
#endif
    }
    workgroupBarrier();
  }
  tile_x[loader * PITCH + quad] = x_sums;
  tile_w[loader * PITCH + quad] = w_sums;
  workgroupBarrier();

  // Indexing the sums themselves by a variable could keep them out of registers.
  var blocks = sums;
  for (var i = 0; i < SPAN * SPAN; i++) {
    store_block(vec3(first, first_of_w), own + 8 * vec2(i / SPAN, i % SPAN), blocks[i]);
  }
}
