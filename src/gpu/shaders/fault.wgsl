// Reports bad data, such as an index out of range. `faults` is EncodeCall::fault_report, bound
// atomically. The first report counts.

fn report_fault(value: vec2u, bound: i32) {
  if (atomicExchange(&faults_words[0], 1u) != 0u) { return; }
  atomicStore(&faults_words[1], value.x);
  atomicStore(&faults_words[2], value.y);
  atomicStore(&faults_words[3], u32(bound));
}
