// Gives the total of each piece of each line.
#include fold_teams

fn main(group: i32, thread: i32) {
  let me = member_of(group, thread);
  var total = nothing();
  for (var i = me.rank; i < me.count; i += p.team_size) {
    total = join(total, total_at(me, me.begin + i));
  }
  // In each round the upper half of the threads that are left hands over to the lower.
  for (var half = p.team_size / 2; half > 0; half /= 2) {
    if (me.rank >= half && me.rank < 2 * half) { partial[thread] = total; }
    workgroupBarrier();
    if (me.rank < half) { total = join(total, partial[thread + half * me.gap]); }
  }
  if (me.rank > 0 || me.team >= p.teams) { return; }
#if LAST
  put_y(me.team, ended(total, p.divisor));
#else
  put_y(me.team, total);
#endif
}
