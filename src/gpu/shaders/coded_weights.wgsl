// Weights that lie column by column: see ops/coded_product.h. A piece is as much of four columns as
// is best read at once, which is a word of each where columns start at whole words.

// Which of the stack is read.
var<private> matrix_number: i32;

fn line_of(column: i32) -> i32 { return matrix_number * p.columns + column; }
fn element_at(column: i32, k: i32) -> i32 { return line_of(column) * p.steps.x + k * p.steps.y; }

#if WORDS
const PIECE = 32 / $BITS;

fn word_at(column: i32, k: i32) -> u32 {
  return codes_words[line_of(column) * p.steps.z + i32(u32(k) / PIECE)];
}

fn codes_in(words: vec4u, k: i32) -> vec4u {
#if CODEBOOK
  let place = u32(k ^ 1) % PIECE;
#else
  let place = u32(k) % PIECE;
#endif
  return (words >> vec4(place * $BITS)) & vec4((1u << $BITS) - 1);
}

fn code_at(column: i32, k: i32) -> u32 { return codes_in(vec4(word_at(column, k)), k).x; }
#else
const PIECE = 4;

fn code_at(column: i32, k: i32) -> codes_type {
#if CODEBOOK
  return codes(element_at(column, k) ^ 1);
#else
  return codes(element_at(column, k));
#endif
}
#endif

#if CODEBOOK
fn number_of(code: u32) -> f32 { return bitcast<f32>(codebook(i32(code))); }

// The scale and the zero point.
fn grid_at(column: i32, k: i32) -> vec2f {
  return vec2(scales(element_at(column, k) >> u32(p.block_shift)), 0);
}
#else
fn number_of(code: codes_type) -> f32 { return f32(code); }

fn grid_at(column: i32, k: i32) -> vec2f {
#if scales
#if block_indices
  let block = block_indices(k);
#else
  let block = k >> u32(p.block_shift);
#endif
#if zero_points
  let zero = f32(zero_points(dot(vec2(matrix_number, column), p.zero_point_steps.xy) + block));
#else
  let zero = f32(1 << ($BITS - 1));
#endif
  return vec2(scales(line_of(column) * p.blocks + block), zero);
#else
  return vec2f(1, 0);
#endif
}
#endif

fn weight_at(column: i32, k: i32) -> f32 {
  let grid = grid_at(column, k);
  return (number_of(code_at(column, k)) - grid.y) * grid.x;
}

// Past the last column, that one is read again.
fn four_columns(first: i32) -> vec4i { return min(first + vec4(0, 1, 2, 3), vec4(p.columns - 1)); }

// `piece_at` gives the piece that holds k. Its `unscaled` block has the rows from k to k + 4, of
// which those past the depth may hold any code.
#if WORDS
struct Piece { scales: vec4f, zeros: vec4f, words: vec4u }

fn piece_at(column: i32, k: i32) -> Piece {
  let c = four_columns(column);
  let grids = transpose(mat4x2f(grid_at(c.x, k), grid_at(c.y, k), grid_at(c.z, k), grid_at(c.w, k)));
  return Piece(grids[0], grids[1], vec4(word_at(c.x, k), word_at(c.y, k), word_at(c.z, k), word_at(c.w, k)));
}

fn row_in(piece: Piece, k: i32) -> vec4f {
  let four = codes_in(piece.words, k);
  return vec4(number_of(four.x), number_of(four.y), number_of(four.z), number_of(four.w)) - piece.zeros;
}

fn unscaled(piece: Piece, k: i32) -> mat4x4f {
  return mat4x4f(row_in(piece, k), row_in(piece, k + 1), row_in(piece, k + 2), row_in(piece, k + 3));
}
#else
struct Piece { scales: vec4f, block: mat4x4f }

fn four_weights(column: i32, k: i32) -> vec4f {
#if VECTORS
  return codes4(element_at(column, k));
#else
  var weights = vec4f();
  for (var i = 0; i < min(p.depth - k, 4); i++) { weights[i] = weight_at(column, k + i); }
  return weights;
#endif
}

fn piece_at(column: i32, k: i32) -> Piece {
  let c = four_columns(column);
  let block = mat4x4f(four_weights(c.x, k), four_weights(c.y, k), four_weights(c.z, k), four_weights(c.w, k));
  return Piece(vec4f(1), transpose(block));
}

fn unscaled(piece: Piece, k: i32) -> mat4x4f { return piece.block; }
#endif
