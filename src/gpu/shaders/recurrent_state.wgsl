// What a recurrent layer keeps for each hidden unit of each row. A row is one direction of one
// sequence, and rows count as in the initial state.

const H = 0;  // two fields, for even and for odd steps
const C = 2;  // a GRU keeps its update gate here between turns
const RESET_H = 3;
const INPUT_BIAS = 4;  // four fields, one for each gate
const STATE_BIAS = 8;  // four fields
const PEEPHOLES = 12;  // three fields
const LENGTH = 15;  // two fields, each with 16 of its bits

fn field(name: i32, row: i32) -> i32 { return (row * $FIELDS + name) * p.hidden; }

fn direction_of(row: i32) -> i32 {
  return select(row / p.batch, row % p.directions, p.is_batch_first != 0);
}

fn sequence_of(row: i32) -> i32 {
  return select(row % p.batch, row / p.directions, p.is_batch_first != 0);
}
