// Hardmax.
#include largest
#include teams

fn begin() {}

#if y
fn finish(tally: Tally) {
  for (var member = own.first; member < own.end; member += own.step) {
    store(offset_of(member), f32(member == tally.y));
  }
}
#endif
