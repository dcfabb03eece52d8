// Products of a few rows with coded weights, which are bound by reading those. Each four columns
// of a row go to 32 threads, which read neighbouring words and apply a scale once for each.
#include coded_product

const SLICES = 32;

var<workgroup> partial: array<vec4f, $THREADS>;
#if norm
#include row_norm
#endif

#if gate_codes
// The gate is a second product of the same row, whose weights lie as the first's do.
var<workgroup> partial_gates: array<vec4f, $THREADS>;

fn gate_piece_at(column: i32, k: i32) -> Piece {
  let block = four_columns(column) * p.blocks + (k >> u32(p.block_shift));
  let word = four_columns(column) * p.steps.z + i32(u32(k) / PIECE);
  return Piece(vec4(gate_scales(block.x), gate_scales(block.y), gate_scales(block.z), gate_scales(block.w)),
    vec4f(1 << ($BITS - 1)),
    vec4(gate_codes_words[word.x], gate_codes_words[word.y], gate_codes_words[word.z], gate_codes_words[word.w]));
}
#endif

fn main(group: i32, thread: i32) {
  // Workgroups that read the same codes follow each other, so that these are still in the cache.
  let row = group % p.rows;
  let column = 4 * (group / p.rows * ($THREADS / SLICES) + thread / SLICES);
  let slice = thread % SLICES;
#if routes
  matrix_number = routes(row);
#endif
  let start = start_in_a(row);
  var sums = vec4f();
  var gates = vec4f();
  for (var k = slice * PIECE; k < p.depth; k += SLICES * PIECE) {
    let piece = piece_at(column, k);
    var part = vec4f();
#if gate_codes
    let gate_piece = gate_piece_at(column, k);
#endif
    for (var i = 0; i < PIECE; i += 4) {
#if norm
      let values = scaled(four_of_a(start, k + i), k + i);
#else
      let values = four_of_a(start, k + i);
#endif
      part += unscaled(piece, i) * values;
#if gate_codes
      gates = fma(unscaled(gate_piece, i) * values, gate_piece.scales, gates);
#endif
    }
    sums = fma(part, piece.scales, sums);
  }
  partial[thread] = sums;
#if gate_codes
  partial_gates[thread] = gates;
#endif
#if norm
  squares[thread] = own_squares;
#endif
  workgroupBarrier();
  if (slice > 0 || column >= p.columns) { return; }
  for (var other = 1; other < SLICES; other++) { sums += partial[thread + other]; }
#if norm
  let factor = norm_factor(thread, 1);
#else
  let factor = 1.0;
#endif
  sums *= factor;
#if gate_codes
  for (var other = 1; other < SLICES; other++) { gates += partial_gates[thread + other]; }
  sums *= opened4(gates * factor);
#endif
  store_results(row, column, sums);
}
