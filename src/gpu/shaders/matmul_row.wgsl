// Products of a few rows, which are bound by reading B. A workgroup takes 32 columns of one row,
// and splits the depth into slices.
#include matrices

const SLICES = $SLICES;

var<workgroup> partial: array<vec4f, $THREADS>;
#if norm
#include row_norm
#endif

#if gate_b
// The gate is a second product of the same row, whose weights lie as B does.
var<workgroup> partial_gates: array<vec4f, $THREADS>;

fn block_of_gate(k: i32, column: i32) -> mat4x4f {
  let at = (k + vec4(0, 1, 2, 3)) * p.columns + column;
  return mat4x4f(gate_b4(at.x), gate_b4(at.y), gate_b4(at.z), gate_b4(at.w));
}
#endif

fn part_of_row(row: i32, k: i32) -> vec4f {
#if A_TRANSPOSED
  return transpose(lines_of_a(k, row & ~3, vec2(p.depth, p.rows)))[row & 3];
#else
  return line_of_a(row, k, vec2(p.rows, p.depth));
#endif
}

fn main(group: i32, thread: i32) {
  let across = (p.columns + 31) / 32;
  let row = group / across % p.rows;
  find_product(group / (across * p.rows));
  // Neighbouring threads read neighbouring words of B.
#if B_TRANSPOSED
  let slice = thread % SLICES;
  let quad = thread / SLICES;
#else
  let slice = thread / 8;
  let quad = thread % 8;
#endif
  let column = group % across * 32 + 4 * quad;
  var sums = vec4f();
  var gates = vec4f();
  // Two loops, so that no sum has many terms.
  for (var start = 4 * slice; start < p.depth; start += 256 * SLICES) {
    var piece = vec4f();
    var gate_piece = vec4f();
    for (var k = start; k < min(start + 256 * SLICES, p.depth); k += 4 * SLICES) {
#if norm
      let values = scaled(part_of_row(row, k), k);
#else
      let values = part_of_row(row, k);
#endif
      piece += block_of_b(k, column) * values;
#if gate_b
      gate_piece += block_of_gate(k, column) * values;
#endif
    }
    sums += piece;
    gates += gate_piece;
  }
  partial[8 * slice + quad] = sums;
#if gate_b
  partial_gates[8 * slice + quad] = gates;
#endif
#if norm
  squares[8 * slice + quad] = own_squares;
#endif
  workgroupBarrier();
  if (slice > 0 || column >= p.columns) { return; }
  for (var other = 1; other < SLICES; other++) { sums += partial[8 * other + quad]; }
#if norm
  let factor = norm_factor(quad, 8);
#else
  let factor = 1.0;
#endif
  sums *= factor;
#if gate_b
  for (var other = 1; other < SLICES; other++) { gates += partial_gates[8 * other + quad]; }
  sums *= opened4(gates * factor);
#endif
  store(row, column, sums);
}
