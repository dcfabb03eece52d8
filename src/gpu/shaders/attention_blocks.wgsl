// Attention for many queries. A workgroup takes 32 of one head through the keys, 32 at a time, with
// a running softmax. A thread has the scores of 4 queries for 4 keys, and then 4 columns of their
// results in each of $CHUNKS chunks of 32.
#include attention

// Rows of 8 vectors lie 9 apart, so that those which threads read together are in different banks.
const PITCH = 9;
alias Tile = array<vec4f, 32 * PITCH>;

var<workgroup> query_tile: Tile;
var<workgroup> key_tile: Tile;  // and then the values'
var<workgroup> weight_tile: Tile;  // a row for each key
var<workgroup> partial: array<vec4f, 64>;

fn key_rows(at: i32, step: i32) -> mat4x4f {
  return mat4x4(key_tile[at], key_tile[at + step], key_tile[at + 2 * step], key_tile[at + 3 * step]);
}

// Column j has the products of queries 4 * down and on with key across + 8 * j.
fn products(down: i32, across: i32, quads: i32) -> mat4x4f {
  var sums = mat4x4f();
  for (var quad = 0; quad < quads; quad++) {
    let at = 4 * down * PITCH + quad;
    let queries = mat4x4(query_tile[at], query_tile[at + PITCH], query_tile[at + 2 * PITCH],
                         query_tile[at + 3 * PITCH]);
    sums += transpose(queries) * key_rows(across * PITCH + quad, 8 * PITCH);
  }
  return sums;
}

// Column i has the weighted values for query 4 * down + i.
fn weighted_values(down: i32, across: i32, keys: i32) -> mat4x4f {
  var sums = mat4x4f();
  for (var index = 0; index < keys; index += 4) {
    let at = index * PITCH + down;
    let weights = mat4x4(weight_tile[at], weight_tile[at + PITCH], weight_tile[at + 2 * PITCH],
                         weight_tile[at + 3 * PITCH]);
    sums += key_rows(index * PITCH + across, PITCH) * transpose(weights);
  }
  return sums;
}

fn main(group: i32, thread: i32) {
  let blocks = (p.queries + 31) / 32;
  let first_column = group % p.tiles * 32 * $CHUNKS;
  let first_query = group / p.tiles % blocks * 32;
  let matrix = group / p.tiles / blocks;
  let own = vec2(matrix / p.heads, matrix % p.heads);
  let common_head = vec2(own.x, own.y / p.group);
  let extent = extent_of(own.x);
  let begin = visible_keys(extent, first_query).x;
  let end = visible_keys(extent, min(first_query + 32, p.queries) - 1).y;
  let down = thread / 8;
  let across = thread % 8;
  // Those past the last query repeat it, and are not stored.
  let queries = min(vec4(0, 1, 2, 3) + first_query + 4 * down, vec4(p.queries - 1));
  if (thread == 0) { check_length(own.x); }

  var peaks = vec4(LEAST_PEAK);
  var sums = vec4f();
  var results: array<mat4x4f, $CHUNKS>;
  for (var first = begin; first < end; first += 32) {
    var scores = mat4x4f();
    for (var start = 0; start < p.depth; start += 32) {
      let column = start + 4 * across;
      for (var line = down; line < 32 && column < p.depth; line += 8) {
        let at = line * PITCH + across;
        if (first == begin || p.depth > 32) {
          query_tile[at] = query_quad(vec3(own, min(first_query + line, p.queries - 1)), column);
        }
        key_tile[at] = key_quad(vec3(common_head, min(first + line, end - 1)), column);
      }
      workgroupBarrier();
      scores += products(down, across, min(8, (p.depth - start + 3) / 4));
      workgroupBarrier();
    }

    var highest = peaks;
    for (var j = 0; j < 4; j++) {
      let index = first + across + 8 * j;
      let raw = scores[j];
      scores[j] = vec4(score_of(raw.x, vec3(own, queries.x), index, extent),
                       score_of(raw.y, vec3(own, queries.y), index, extent),
                       score_of(raw.z, vec3(own, queries.z), index, extent),
                       score_of(raw.w, vec3(own, queries.w), index, extent));
      highest = max(highest, as_peaks(scores[j]));
    }
    partial[thread] = highest;
    workgroupBarrier();
    for (var other = 0; other < 8; other++) { highest = max(highest, partial[8 * down + other]); }
    let kept = shares_of(peaks, highest);
    peaks = highest;
    sums *= kept;
    for (var j = 0; j < 4; j++) {
      let weights = weights_of(scores[j], peaks);
      weight_tile[(across + 8 * j) * PITCH + down] = weights;
      sums += weights;
    }

    for (var chunk = 0; chunk < $CHUNKS; chunk++) {
      let column = first_column + 32 * chunk + 4 * across;
      for (var line = down; line < 32; line += 8) {
        var quad = vec4f();
        if (first + line < end && column < p.width) {
          quad = value_quad(vec3(common_head, first + line), column);
        }
        key_tile[line * PITCH + across] = quad;
      }
      workgroupBarrier();
      results[chunk] = scaled(results[chunk], kept) + weighted_values(down, across, min(32, end - first));
      workgroupBarrier();
    }
  }

  partial[thread] = sums;
  workgroupBarrier();
  sums = vec4f();
  for (var other = 0; other < 8; other++) { sums += partial[8 * down + other]; }
  for (var chunk = 0; chunk < $CHUNKS; chunk++) {
    let column = first_column + 32 * chunk + 4 * across;
    let weighted = results[chunk];
    for (var i = 0; i < min(4, p.queries - first_query - 4 * down) && column < p.width; i++) {
      finish(vec3(own, queries[i]), column, weighted[i], peaks[i], sums[i]);
    }
  }
}
