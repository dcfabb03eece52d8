// The gated activation between an expert's two products: see MoEDescription.
#include math

fn element(index: i32) {
  let at = index / p.width * 2 * p.width + index % p.width * p.gate_step;
  let gate = $ACTIVATION(least(x(at), p.limit), p.alpha, 0);
  put_y(index, gate * (clip(x(at + p.distance), -p.limit, p.limit) + p.offset));
}
