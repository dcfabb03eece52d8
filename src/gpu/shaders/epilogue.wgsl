// What a product does to its sums before it stores them: see ops/epilogue.h.
#if GATE
#include activations

fn opened(gate: f32) -> f32 { return $GATE(gate, p.gate_alpha, p.gate_beta); }
fn opened4(gates: vec4f) -> vec4f { return vec4(opened(gates.x), opened(gates.y), opened(gates.z), opened(gates.w)); }
#endif
#if ACTIVATION
#include activations

fn activate(value: f32) -> f32 {
  return $ACTIVATION(value, p.activation_alpha, p.activation_beta) * p.scale + p.shift;
}
#endif

// Stores the first `count` of four neighbouring channels, which lie `step` apart from `at` on.
fn finish(sums: vec4f, channel: i32, at: i32, step: i32, count: i32) {
#if WIDE_RESULTS
  var values = p.alpha * sums;
#if bias
  values += p.beta * bias4(channel);
#endif
#if residual
  values += residual4(at);
#endif
#if gating
  values *= opened4(gating4(at));
#endif
#if ACTIVATION
  values = vec4(activate(values.x), activate(values.y), activate(values.z), activate(values.w));
#endif
  put_y4(at, values);
#else
  for (var lane = 0; lane < min(count, 4); lane++) {
    var value = p.alpha * sums[lane];
#if bias
    value += p.beta * bias(channel + lane);
#endif
#if residual
    value += residual(at + lane * step);
#endif
#if gating
    value *= opened(gating(at + lane * step));
#endif
#if ACTIVATION
    value = activate(value);
#endif
    put_y(at + lane * step, value);
  }
#endif
}
