// A team of threads tallies a set of elements of `x`, or a piece of one: see ops/teams.h.
// The including shader gives the type `Tally`, a vector of four words, and these functions:
//   begin(), no_tally(), tally_of(values, member), merge(a, b), and, where `y` is bound,
//   finish(tally), which all threads of the workgroup call, and which writes the results.
#if WIDE
alias Pack = vec4f;
alias PackBits = vec4u;
const LANES = 4;
fn load(at: i32) -> Pack { return x4(at); }
fn total(values: Pack) -> f32 { return (values.x + values.y) + (values.z + values.w); }
fn highest(values: Pack) -> f32 { return max(max(values.x, values.y), max(values.z, values.w)); }
#if y
fn store(at: i32, values: Pack) { put_y4(at, values); }
#endif
#else
alias Pack = f32;
alias PackBits = u32;
const LANES = 1;
fn load(at: i32) -> Pack { return f32(x(at)); }
fn total(value: Pack) -> f32 { return value; }
fn highest(value: Pack) -> f32 { return value; }
#if y
fn store(at: i32, value: Pack) { put_y(at, y_type(value)); }
#endif
#endif

// A thread's share: the members of a set from `first` up to `end`, in steps of `step`.
struct Share {
  thread: i32,
  mate: i32,  // its number in the team
  number: i32,  // of the set
  origin: i32,
  first: i32,
  end: i32,
  step: i32,
  leads: bool,  // true for one thread of each set
}

var<private> own: Share;
var<workgroup> board: array<Tally, $THREADS>;

fn offset_of(member: i32) -> i32 {
  if (p.run == 1) { return own.origin + member * p.across; }
  if (p.run == p.members) { return own.origin + member; }
  return own.origin + member + member / p.run * (p.across - 1) * p.run;
}

fn merge_team(tally: Tally) -> Tally {
  board[own.thread] = tally;
  workgroupBarrier();
  for (var half = p.team / 2; half > 0; half /= 2) {
    if (own.mate < half) {
      board[own.thread] = merge(board[own.thread], board[own.thread + half * p.mate_step]);
    }
    workgroupBarrier();
  }
  return board[own.thread - own.mate * p.mate_step];
}

fn main(group: i32, thread: i32) {
  let teams = $THREADS / p.team;
  let piece = group % p.spread;
  let number = group / p.spread * teams + select(thread % teams, thread / p.team, p.mate_step == 1);
  let is_idle = number >= p.sets;
  own.thread = thread;
  own.mate = thread / p.mate_step % p.team;
  own.number = min(number, p.sets - 1);
  own.origin = own.number / p.across * p.across * p.members + own.number % p.across * p.run;
  own.first = piece * p.piece + own.mate * LANES;
  own.end = select(min((piece + 1) * p.piece, p.members), 0, is_idle);
  own.step = p.team * LANES;
  own.leads = !is_idle && own.mate == 0 && piece == 0;
  begin();

  var tally = no_tally();
#if tallies
  for (var other = own.mate; other < p.pieces; other += p.team) {
    tally = merge(tally, bitcast<Tally>(tallies4(4 * (own.number * p.pieces + other))));
  }
#else
  for (var member = own.first; member < own.end; member += own.step) {
    tally = merge(tally, tally_of(load(offset_of(member)), member));
  }
#endif
  tally = merge_team(tally);
#if y
  finish(tally);
#else
  if (own.mate == 0 && !is_idle) {
    put_new_tallies4(4 * (number * p.pieces + piece), bitcast<vec4u>(tally));
  }
#endif
}
