// Fills in a recurrent layer's state, with zeros for the inputs that are left out.
#include recurrent_state
#if faults
#include fault
#endif

fn element(index: i32) {
  let row = index / p.hidden;
  let unit = index % p.hidden;
  let direction = direction_of(row);
  for (var name = 0; name < $FIELDS; name++) { put_state(field(name, row) + unit, 0); }

  var length = p.steps;
#if lengths
  length = lengths(sequence_of(row));
#endif
#if faults
  if (length < 0 || length > p.steps) { report_fault(vec2u(vec2(length, length >> 31)), p.steps); }
#endif
  put_state(field(LENGTH, row) + unit, f32(length & 0xffff));
  put_state(field(LENGTH + 1, row) + unit, f32(length >> 16));
  // A sequence of no steps has no last state, and gives zeros.
  if (length <= 0) { return; }
#if first_h
  put_state(field(H, row) + unit, first_h(index));
#endif
#if first_c
  put_state(field(C, row) + unit, first_c(index));
#endif
#if bias
  for (var gate = 0; gate < p.gates; gate++) {
    let at = (2 * direction * p.gates + gate) * p.hidden + unit;
    put_state(field(INPUT_BIAS + gate, row) + unit, bias(at));
    put_state(field(STATE_BIAS + gate, row) + unit, bias(at + p.gates * p.hidden));
  }
#endif
#if peepholes
  for (var gate = 0; gate < 3; gate++) {
    put_state(field(PEEPHOLES + gate, row) + unit, peepholes((3 * direction + gate) * p.hidden + unit));
  }
#endif
}
