// GatedRMSNorm, with a workgroup for each run of `p.length` elements.
#include activations

var<workgroup> sums: array<f32, $THREADS>;

fn main(group: i32, thread: i32) {
  let first = group * p.length;
  var sum = 0.0;
  for (var i = thread; i < p.length; i += $THREADS) {
    let value = x(first + i);
    sum += value * value;
  }
  sums[thread] = sum;
  for (var reach = $THREADS / 2; reach > 0; reach /= 2) {
    workgroupBarrier();
    if (thread < reach) { sums[thread] += sums[thread + reach]; }
  }
  workgroupBarrier();
  let factor = 1 / sqrt(sums[0] / f32(p.length) + p.epsilon);
  for (var i = thread; i < p.length; i += $THREADS) {
    let opening = $ACTIVATION(gate(first + i), p.alpha, 0);
    put_y(first + i, x(first + i) * factor * scale(i) * opening);
  }
}
