// Sorts rows into teams of one expert each, in one workgroup. Their order there is left to chance,
// and changes no result.

// For each expert, first its number of rows, and then its next free place.
var<workgroup> places: array<atomic<i32>, $MOST_EXPERTS>;

fn main(group: i32, thread: i32) {
  for (var i = thread; i < p.places; i += $THREADS) { put_teams(i, -1); }
  for (var row = thread; row < p.rows; row += $THREADS) { atomicAdd(&places[routes(row)], 1); }
  storageBarrier();
  workgroupBarrier();
  if (thread == 0) {
    var next = 0;
    for (var expert = 0; expert < p.experts; expert++) {
      let count = atomicExchange(&places[expert], next);
      next += (count + $TEAM_ROWS - 1) / $TEAM_ROWS * $TEAM_ROWS;
    }
  }
  workgroupBarrier();
  for (var row = thread; row < p.rows; row += $THREADS) { put_teams(atomicAdd(&places[routes(row)], 1), row); }
}
