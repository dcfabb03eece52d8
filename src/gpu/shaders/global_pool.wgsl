// A pool whose window is a whole plane.
#include pooling
#include teams

fn begin() {}

#if y
fn finish(tally: Tally) {
  if (own.leads) { store(own.number, pooled(tally, f32(p.members))); }
}
#endif
