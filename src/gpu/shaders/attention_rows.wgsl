// Attention for few queries. A workgroup takes four rows that share their keys, and so reads those
// once. Each thread scores one key of a block, and then weighs four columns of some of its values.
//
// With several `splits`, each workgroup takes a part of the keys and leaves its state in `states`.
// A second dispatch merges those. It is the same program, so that a longer cache compiles nothing.
#include attention

// Column i of `weighted`, and element i of the others, belong to row i.
struct State { weighted: mat4x4f, peaks: vec4f, sums: vec4f }

var<workgroup> per_key: array<vec4f, $THREADS>;
var<workgroup> partial_peaks: array<vec4f, 8>;
var<workgroup> partial_results: array<mat4x4f, $THREADS>;

// The rows of a head of keys are counted by query, and then by head. Those past the last repeat it.
fn row_of(common_head: vec2i, index: i32) -> vec3i {
  let row = min(index, p.group * p.queries - 1);
  return vec3(common_head.x, common_head.y * p.group + row % p.group, row / p.group);
}

fn scores_of(common_head: vec2i, first_row: i32, index: i32, extent: vec2i) -> vec4f {
  let a = row_of(common_head, first_row);
  let b = row_of(common_head, first_row + 1);
  let c = row_of(common_head, first_row + 2);
  let d = row_of(common_head, first_row + 3);
  var sums = vec4f();
  for (var k = 0; k < p.depth; k += 4) {
    sums += key_quad(vec3(common_head, index), k) *
        mat4x4(query_quad(a, k), query_quad(b, k), query_quad(c, k), query_quad(d, k));
  }
  return vec4(score_of(sums.x, a, index, extent), score_of(sums.y, b, index, extent),
              score_of(sums.z, c, index, extent), score_of(sums.w, d, index, extent));
}

// The first `p.lanes` threads get the state.
fn attend(common_head: vec2i, first_row: i32, split: i32, column: i32, thread: i32) -> State {
  let extent = extent_of(common_head.x);
  let lowest = visible_keys(extent, row_of(common_head, first_row).z).x;
  let highest = visible_keys(extent, row_of(common_head, first_row + 3).z).y;
  let span = (highest - lowest + p.splits - 1) / p.splits;
  let begin = lowest + split * span;
  let end = min(begin + span, highest);
  let slices = $THREADS / p.lanes;
  let slice = thread / p.lanes;

  var state = State(mat4x4f(), vec4(LEAST_PEAK), vec4f());
  for (var first = begin; first < end; first += $THREADS) {
    let count = min($THREADS, end - first);
    var scores = vec4f();
    if (thread < count) { scores = scores_of(common_head, first_row, first + thread, extent); }
    per_key[thread] = as_peaks(scores);
    workgroupBarrier();
    var peaks = state.peaks;
    if (thread < 8) {
      for (var index = thread; index < count; index += 8) { peaks = max(peaks, per_key[index]); }
      partial_peaks[thread] = peaks;
    }
    workgroupBarrier();
    for (var other = 0; other < 8; other++) { peaks = max(peaks, partial_peaks[other]); }
    if (thread < count) { per_key[thread] = weights_of(scores, peaks); }
    workgroupBarrier();
    let kept = shares_of(state.peaks, peaks);
    state = State(scaled(state.weighted, kept), peaks, state.sums * kept);
    for (var index = slice; index < count && slice < slices && column < p.width; index += slices) {
      let quad = value_quad(vec3(common_head, first + index), column);
      let weights = per_key[index];
      state.weighted += scaled(mat4x4(quad, quad, quad, quad), weights);
      state.sums += weights;
    }
    workgroupBarrier();
  }

  partial_results[thread] = state.weighted;
  per_key[thread] = state.sums;
  workgroupBarrier();
  for (var other = 1; other < slices && slice == 0; other++) {
    state.weighted += partial_results[thread + other * p.lanes];
    state.sums += per_key[thread + other * p.lanes];
  }
  return state;
}

// A state is six vectors.
fn place_of_state(task: i32, split: i32, lane: i32) -> i32 {
  return 24 * ((task * p.splits + split) * p.lanes + lane);
}

fn merged(task: i32, lane: i32) -> State {
  var state = State(mat4x4f(), vec4(LEAST_PEAK), vec4f());
  for (var split = 0; split < p.splits; split++) {
    let at = place_of_state(task, split, lane);
    let weighted = mat4x4(states4(at), states4(at + 4), states4(at + 8), states4(at + 12));
    let own_peaks = states4(at + 16);
    let peaks = max(state.peaks, own_peaks);
    let kept = shares_of(state.peaks, peaks);
    let taken = shares_of(own_peaks, peaks);
    state = State(scaled(state.weighted, kept) + scaled(weighted, taken), peaks,
                  state.sums * kept + states4(at + 20) * taken);
  }
  return state;
}

fn main(group: i32, thread: i32) {
  let splits = select(p.splits, 1, p.merges != 0);
  let task = group / splits;
  let rows = p.group * p.queries;
  let quads = (rows + 3) / 4;
  let first_row = task / p.tiles % quads * 4;
  let matrix = task / p.tiles / quads;
  let common_head = vec2(matrix / (p.heads / p.group), matrix % (p.heads / p.group));
  let column = 4 * (task % p.tiles * p.lanes + thread % p.lanes);
  if (thread == 0) { check_length(common_head.x); }

  var state: State;
  if (p.merges == 0) { state = attend(common_head, first_row, group % splits, column, thread); }
  if (thread >= p.lanes || column >= p.width) { return; }
  if (p.merges != 0) { state = merged(task, thread); }
  if (splits > 1) {
    let at = place_of_state(task, group % splits, thread);
    for (var i = 0; i < 4; i++) { put_states4(at + 4 * i, state.weighted[i]); }
    put_states4(at + 16, state.peaks);
    put_states4(at + 20, state.sums);
    return;
  }
  for (var i = 0; i < min(4, rows - first_row); i++) {
    finish(row_of(common_head, first_row + i), column, state.weighted[i], state.peaks[i], state.sums[i]);
  }
}
