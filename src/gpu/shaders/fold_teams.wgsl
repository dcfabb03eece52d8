// Shares out the lines along the middle axis of [outer, length, inner]. Each line is cut into
// `pieces`. A team of `team_size` threads takes one piece, and each of them `terms` elements.
// `x` holds elements if FIRST is set, and else totals; so does `y` with LAST.
#include totals

var<workgroup> partial: array<vec2u, $THREADS>;

struct Member {
  team: i32,  // its place in [outer, pieces, inner], which may be past the last
  rank: i32,  // of this thread in its team
  gap: i32,   // between the team's threads
  line: i32,  // where the line begins
  begin: i32,
  count: i32,  // of the piece's elements, or 0 for a team past the last
}

// Neighbouring threads take neighbouring words: of one line if that is dense, else of several.
fn member_of(group: i32, thread: i32) -> Member {
  let teams = $THREADS / p.team_size;
  let is_dense = p.inner == 1;
  var me: Member;
  me.team = group * teams + select(thread % teams, thread / p.team_size, is_dense);
  me.rank = select(thread / teams, thread % p.team_size, is_dense);
  me.gap = select(teams, 1, is_dense);
  me.line = me.team / p.inner / p.pieces * p.length * p.inner + me.team % p.inner;
  me.begin = me.team / p.inner % p.pieces * p.team_size * p.terms;
  me.count = select(0, min(p.team_size * p.terms, p.length - me.begin), me.team < p.teams);
  return me;
}

fn total_at(me: Member, place: i32) -> vec2u {
#if FIRST
  return lift(x(me.line + place * p.inner), place);
#else
  return x(me.line + place * p.inner);
#endif
}
