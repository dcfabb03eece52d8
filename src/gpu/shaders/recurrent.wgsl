// Some turns of RNN, GRU or LSTM. A turn is one product with `r`, which is [directions, hidden,
// gates, hidden], and what follows from it. A workgroup takes `units` of one row, and splits each
// sum into slices. It takes several turns only if it has all of the row's units.
#include math
#include recurrent_state

var<workgroup> partial: array<vec4f, $THREADS>;
var<private> row: i32;
var<private> unit: i32;
var<private> direction: i32;

fn own(name: i32) -> f32 { return state(field(name, row) + unit); }
fn own4(name: i32) -> vec4f { return vec4(own(name), own(name + 1), own(name + 2), own(name + 3)); }
fn keep(name: i32, value: f32) { put_state(field(name, row) + unit, value); }

// The cases are in the order of RecurrentActivation::Kind.
fn activate(number: i32, x: f32) -> f32 {
  let index = direction * p.functions + number;
  let alpha = bitcast<f32>(function_alpha(index));
  let beta = bitcast<f32>(function_beta(index));
  switch (function_kind(index)) {
    case 0: { return relu(x, 0, 0); }
    case 1: { return tanh_of(x, 0, 0); }
#if RARE
    case 3: { return softsign(x, 0, 0); }
    case 4: { return softplus(x, 0, 0); }
    case 5: { return leaky_relu(x, alpha, 0); }
    case 6: { return select(x, 0, x < alpha); }
    case 7: { return selu(x, alpha, 1); }
    case 8: { return hard_sigmoid(x, alpha, beta); }
    case 9: { return alpha * x + beta; }
    case 10: { return alpha * tanh_of(beta * x, 0, 0); }
#endif
    default: { return sigmoid(x, 0, 0); }
  }
}

fn open(number: i32, x: f32) -> f32 { return activate(number, clip(x, -p.limit, p.limit)); }
fn blend(share: f32, a: f32, b: f32) -> f32 { return (1 - share) * a + share * b; }

// One slice of the unit's gates. A GRU's second turn multiplies the state that its first has reset.
fn multiply(name: i32, slice: i32, is_second: bool) -> vec4f {
  var sums = vec4f();
  for (var k = slice; k < p.hidden; k += $THREADS / p.units) {
    let h = state(field(name, row) + k);
    let at = (direction * p.hidden + k) * p.gates * p.hidden + unit;
#if LSTM
    sums += h * vec4(r(at), r(at + p.hidden), r(at + 2 * p.hidden), r(at + 3 * p.hidden));
#endif
#if GRU
#if TWO_TURNS
    if (is_second) {
      sums.z += h * r(at + 2 * p.hidden);
    } else {
      sums += h * vec4(r(at), r(at + p.hidden), 0, 0);
    }
#else
    sums += h * vec4(r(at), r(at + p.hidden), r(at + 2 * p.hidden), 0);
#endif
#endif
#if RNN
    sums.x += h * r(at);
#endif
  }
  return sums;
}

fn peep(gate: i32, c: f32) -> f32 { return select(0, own(PEEPHOLES + gate) * c, p.has_peepholes != 0); }

// The next hidden value, from the gates' shares of the input and of the state.
fn update(of_input: vec4f, of_state: vec4f, h: f32) -> f32 {
  let gates = of_input + of_state;
#if LSTM
  let before = own(C);
  let admit = open(0, gates.x + peep(0, before));
  let forget = select(open(0, gates.z + peep(2, before)), 1 - admit, p.couples_gates != 0);
  let c = forget * before + admit * open(1, gates.w);
  keep(C, c);
  return open(0, gates.y + peep(1, c)) * activate(2, c);
#endif
#if GRU
#if TWO_TURNS
  return blend(own(C), open(1, gates.z), h);
#else
  return blend(open(0, gates.x), open(1, of_input.z + open(0, gates.y) * of_state.z), h);
#endif
#endif
#if RNN
  return open(0, gates.x);
#endif
}

fn finish_turn(step: i32, is_second: bool, sums: vec4f) {
  let time = select(step, p.steps - 1 - step, p.is_reversed != 0 || direction == 1);
  let sequence = sequence_of(row);
  let line = select(time * p.batch + sequence, sequence * p.steps + time, p.is_batch_first != 0);
  let gates = min(vec4(0, 1, 2, 3), vec4(p.gates - 1));
  let at = ((line * p.directions + direction) * p.gates + gates) * p.hidden + unit;
  let of_input = vec4(projected(at.x), projected(at.y), projected(at.z), projected(at.w)) + own4(INPUT_BIAS);
  let of_state = sums + own4(STATE_BIAS);
  var h = own(H + (step & 1));
#if TWO_TURNS
  if (!is_second) {
    keep(C, open(0, of_input.x + of_state.x));
    keep(RESET_H, open(0, of_input.y + of_state.y) * h);
    return;
  }
#endif
  let is_active = time < i32(own(LENGTH)) + (i32(own(LENGTH + 1)) << 16);
  if (is_active) { h = update(of_input, of_state, h); }
  keep(H + 1 - (step & 1), h);
#if y
  let y_row = select(time * p.directions * p.batch + row, line * p.directions + direction, p.is_batch_first != 0);
  put_y(y_row * p.hidden + unit, select(0, h, is_active));
#endif
  if (step + 1 < p.steps) { return; }
#if last_h
  put_last_h(row * p.hidden + unit, h);
#endif
#if last_c
  put_last_c(row * p.hidden + unit, own(C));
#endif
}

fn main(group: i32, thread: i32) {
  let parts = (p.hidden + p.units - 1) / p.units;
  let slice = thread / p.units;
  row = group / parts;
  unit = group % parts * p.units + thread % p.units;
  direction = direction_of(row);
  for (var turn = p.first_turn; turn < p.end_turn; turn++) {
    let step = turn >> $TWO_TURNS;
    let is_second = (turn & $TWO_TURNS) != 0;
    var sums = vec4f();
    if (unit < p.hidden) { sums = multiply(select(H + (step & 1), RESET_H, is_second), slice, is_second); }
    partial[thread] = sums;
    workgroupBarrier();
    if (slice == 0 && unit < p.hidden) {
      for (var other = thread + p.units; other < $THREADS; other += p.units) { sums += partial[other]; }
      finish_turn(step, is_second, sums);
    }
    storageBarrier();
    workgroupBarrier();
  }
}
