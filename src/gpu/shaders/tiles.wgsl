// A matrix product in tiles, for the shaders that say where its operands lie. They define:
//
//   begin(product, row)          before the rest; this thread will load the four rows from `row` on
//   block_of_a(k) -> mat4x4f     those rows, from k to k + 4
//   block_of_b(k, column)        the rows of B from k to k + 4, from `column` to `column + 4`
//   store(row, column, sums)     four results, of which at least the first is within the product
//
// Each vector of a block is a row. What lies past the depth must be zero. A thread asks for its
// blocks in the order of k.

// A thread keeps 2 x 2 blocks of sums, so that it uses each number that it loads eight times. A
// small tile has fewer such sets than the workgroup has threads. Those then form four slices, which
// share out the depth.
const ACROSS = $ACROSS;
const DOWN = $DOWN;
const SLICES = $THREADS / (ACROSS * DOWN);
// These count blocks. In each round, a thread loads one block of A, and at most one of B.
const ROWS = 2 * DOWN;
const COLUMNS = 2 * ACROSS;
const DEPTH = $THREADS / ROWS;

var<workgroup> tile_a: array<vec4f, 4 * DEPTH * ROWS>;
var<workgroup> tile_b: array<vec4f, 4 * DEPTH * COLUMNS>;

fn a_at(k: i32, row: i32) -> mat4x4f {
  let at = 4 * k * ROWS + row;
  return mat4x4f(tile_a[at], tile_a[at + ROWS], tile_a[at + 2 * ROWS], tile_a[at + 3 * ROWS]);
}

fn b_at(k: i32, column: i32) -> mat4x4f {
  let at = 4 * k * COLUMNS + column;
  return mat4x4f(tile_b[at], tile_b[at + COLUMNS], tile_b[at + 2 * COLUMNS], tile_b[at + 3 * COLUMNS]);
}

fn add_row(sums: vec4f, row: vec4f, right: mat4x4f) -> vec4f {
  let two = fma(row.yyyy, right[1], fma(row.xxxx, right[0], sums));
  return fma(row.wwww, right[3], fma(row.zzzz, right[2], two));
}

fn add_product(sums: mat4x4f, left: mat4x4f, right: mat4x4f) -> mat4x4f {
  return mat4x4f(add_row(sums[0], left[0], right), add_row(sums[1], left[1], right),
                 add_row(sums[2], left[2], right), add_row(sums[3], left[3], right));
}

struct Sums { first: mat4x4f, beside: mat4x4f, below: mat4x4f, across: mat4x4f }

fn add_sums(one: Sums, other: Sums) -> Sums {
  return Sums(one.first + other.first, one.beside + other.beside, one.below + other.below,
              one.across + other.across);
}

fn store_block(row: i32, column: i32, block: mat4x4f, thread: i32) {
#if SLICED
  // Each slice adds up one row of the block.
  const APART = ACROSS * DOWN;
  for (var i = 0; i < 4; i++) { tile_a[i * $THREADS + thread] = block[i]; }
  workgroupBarrier();
  let slice = thread / APART;
  let at = slice * $THREADS + thread % APART;
  let sums = (tile_a[at] + tile_a[at + APART]) + (tile_a[at + 2 * APART] + tile_a[at + 3 * APART]);
  workgroupBarrier();
  if (row + slice < p.rows && column < p.columns) { store(row + slice, column, sums); }
#else
  if (column >= p.columns) { return; }
  for (var i = 0; i < min(p.rows - row, 4); i++) { store(row + i, column, block[i]); }
#endif
}

fn main(group: i32, thread: i32) {
  let tiles_across = (p.columns - 1) / (4 * COLUMNS) + 1;
  let tiles_down = (p.rows - 1) / (4 * ROWS) + 1;
  let first_column = group % tiles_across * 4 * COLUMNS;
  let first_row = group / tiles_across % tiles_down * 4 * ROWS;
  // The blocks that it loads, and the first of those that it computes.
  let of_a = vec2(thread / DEPTH, thread % DEPTH);
  let of_b = vec2(thread / COLUMNS, thread % COLUMNS);
  let own = vec2(thread / ACROSS % DOWN, thread % ACROSS);
  let slice = thread / (ACROSS * DOWN);
  begin(group / (tiles_across * tiles_down), first_row + 4 * of_a.x);

  var sums: Sums;
#if LONG
  var total: Sums;
#endif
  for (var k = 0; k < p.depth; k += 4 * DEPTH) {
    let left = block_of_a(k + 4 * of_a.y);
    let to_a = 4 * of_a.y * ROWS + of_a.x;
    tile_a[to_a] = left[0];
    tile_a[to_a + ROWS] = left[1];
    tile_a[to_a + 2 * ROWS] = left[2];
    tile_a[to_a + 3 * ROWS] = left[3];
    if (DEPTH * COLUMNS == $THREADS || of_b.x < DEPTH) {
      let right = block_of_b(k + 4 * of_b.x, first_column + 4 * of_b.y);
      let to_b = 4 * of_b.x * COLUMNS + of_b.y;
      tile_b[to_b] = right[0];
      tile_b[to_b + COLUMNS] = right[1];
      tile_b[to_b + 2 * COLUMNS] = right[2];
      tile_b[to_b + 3 * COLUMNS] = right[3];
    }
    workgroupBarrier();
    let blocks = min((p.depth - k + 3) >> 2, DEPTH);
    for (var step = 0; step < blocks; step += SLICES) {
      let at = step + slice;
      let upper = a_at(at, own.x);
      let near = b_at(at, own.y);
      sums.first = add_product(sums.first, upper, near);
      let far = b_at(at, own.y + ACROSS);
      sums.beside = add_product(sums.beside, upper, far);
      let lower = a_at(at, own.x + DOWN);
      sums.below = add_product(sums.below, lower, near);
      sums.across = add_product(sums.across, lower, far);
    }
    workgroupBarrier();
#if LONG
    if (k % 256 == 0) {
      total = add_sums(total, sums);
      sums = Sums();
    }
#endif
  }
#if LONG
  sums = add_sums(total, sums);
#endif

  let blocks = array(sums.first, sums.beside, sums.below, sums.across);
  let count = select(2, 4, first_row + 4 * DOWN < p.rows);
  for (var i = 0; i < count; i++) {
    let block = own + vec2(i >> 1, i & 1) * vec2(DOWN, ACROSS);
    store_block(first_row + 4 * block.x, first_column + 4 * block.y, blocks[i], thread);
  }
}
