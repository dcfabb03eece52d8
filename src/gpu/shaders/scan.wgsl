// Gives the running totals of each piece of each line, from its entry in `carries` if it has one.
// Each thread takes terms that follow each other.
#include fold_teams

fn place_of(me: Member, i: i32) -> i32 {
  return me.begin + select(i, me.count - 1 - i, p.reversed != 0);
}

fn main(group: i32, thread: i32) {
  let me = member_of(group, thread);
  let first = me.rank * p.terms;
  let end = min(first + p.terms, me.count);
  var total = nothing();
  if (p.team_size > 1) {
    for (var i = first; i < end; i++) { total = join(total, total_at(me, place_of(me, i))); }
    partial[thread] = total;
    for (var reach = 1; reach < p.team_size; reach *= 2) {
      workgroupBarrier();
      if (me.rank >= reach) { total = join(partial[thread - reach * me.gap], total); }
      workgroupBarrier();
      partial[thread] = total;
    }
    workgroupBarrier();
    total = nothing();
    if (me.rank > 0) { total = partial[thread - me.gap]; }
  }
#if carries
  if (first < end) { total = join(carries(me.team), total); }
#endif
  for (var i = first; i < end; i++) {
    let place = place_of(me, i);
    let before = total;
    total = join(total, total_at(me, place));
    let result = select(total, before, p.exclusive != 0);
#if LAST
    put_y(me.line + place * p.inner, lower(result));
#else
    put_y(me.line + place * p.inner, result);
#endif
  }
}
