// The choice of method, and the one for few queries: two matrix-vector products for each, on the
// keys and values where they lie.
#include "kernels/attention/attention.h"

#include <algorithm>

#include "kernels/attention/attention_parts.h"
#include "kernels/gemm/gemm.h"

namespace onnxlet {

using namespace simd;

namespace {

// More queries than this repay packing the keys and values.
constexpr size_t kMostQueriesByRow = 3;
constexpr size_t kKeysPerBlock = 64;

bool goes_by_row(const Attention& a) {
  return a.queries <= kMostQueriesByRow && a.query.column == 1 && a.result.column == 1;
}

// Turns scores into weights, and returns their sum. There is room for a vector past the last.
float weigh(float* scores, size_t count, const float* sink) {
  store(scores + count, splat(-INFINITY));
  f32x4 peaks = splat(sink ? *sink : kLeastPeak);
  for (size_t i = 0; i < count; i += 4) peaks = at_least(peaks, load(scores + i));
  const f32x4 peak = splat(std::max({peaks[0], peaks[1], peaks[2], peaks[3], kLeastPeak}));
  f32x4 sums{};
  for (size_t i = 0; i < count; i += 4) {
    const f32x4 weights = weight_of(load(scores + i) - peak);
    store(scores + i, weights);
    sums += weights;
  }
  return sum_lanes(sums) + (sink ? weight_of(*sink - peak)[0] : 0);
}

// One query of some heads that share their keys.
struct RowTask {
  size_t batch;
  size_t query;
  size_t first_head;
  size_t heads;
  Rows<float> scores;  // a row for each head
  float* panels;       // scratch for the products
};

[[gnu::noinline]] void attend_rows(const Attention& a, const RowTask& task) {
  const auto [batch, query, first_head, heads, scores, panels] = task;
  const KeyRange keys = visible_keys(a, batch, query);
  const size_t shared = first_head / a.group;
  const size_t count = keys.end - keys.begin;
  const bool is_dense =
      kIsForSpeed && a.key.column == 1 && a.value.column == 1 && (a.depth | a.value_depth) % 4 == 0;
  if (is_dense) {
    score_dense_keys(heads, {a.key.at<float>(batch, shared, keys.begin), a.key.row, count, a.depth},
                     {a.query.at<float>(batch, first_head, query), a.query.head},
                     static_cast<float>(a.scale), scores);
  }
  for (size_t first = keys.begin; first < keys.end && !is_dense; first += kKeysPerBlock) {
    const StridedMatrix block{a.key.at<float>(batch, shared, first), a.depth,
                              std::min(kKeysPerBlock, keys.end - first), a.key.column, a.key.row};
    for (size_t i = 0; i < heads; ++i) {
      gemm(1, {a.query.at<float>(batch, first_head + i, query)}, block,
           {scores.data + i * scores.stride + (first - keys.begin)},
           {.scale = static_cast<float>(a.scale)}, panels);
    }
  }
  float sums[kHeadsPerTask];
  for (size_t i = 0; i < heads; ++i) {
    const size_t head = first_head + i;
    float* row = scores.data + i * scores.stride;
    cap_scores(a.softcap, row, count);
    for (const ScoreMask& mask : a.masks) {
      if (mask.elements.data) mask_scores(mask, batch, head, query, keys, row, 1);
    }
    sums[i] = weigh(row, count, a.sinks ? a.sinks + head : nullptr);
    // Without keys this is the result: 0, or NaN as in the formula.
    std::fill_n(a.result.at<float>(batch, head, query), a.value_depth,
                a.is_guarded(sums[i]) ? 0 : 0 / sums[i]);
  }
  if (is_dense) {
    const auto add = [&](size_t i, const float* piece) {
      if (a.is_guarded(sums[i])) return;
      float* result = a.result.at<float>(batch, first_head + i, query);
      const f32x4 factor = splat(1 / sums[i]);
      ROLLED for (size_t k = 0; k < a.value_depth; k += 4) {
        store(result + k, madd(load(piece + k), factor, load(result + k)));
      }
    };
    mix_dense_values(
        heads, {a.value.at<float>(batch, shared, keys.begin), a.value.row, count, a.value_depth},
        {scores.data, scores.stride}, panels, add);
    return;
  }
  for (size_t first = keys.begin; first < keys.end; first += kKeysPerBlock) {
    const StridedMatrix block{a.value.at<float>(batch, shared, first),
                              std::min(kKeysPerBlock, keys.end - first), a.value_depth, a.value.row,
                              a.value.column};
    for (size_t i = 0; i < heads; ++i) {
      if (a.is_guarded(sums[i])) continue;
      float* result = a.result.at<float>(batch, first_head + i, query);
      gemm(1, {scores.data + i * scores.stride + (first - keys.begin)}, block, {result},
           {.scale = 1 / sums[i], .residual = {result}}, panels);
    }
  }
}

void attend_by_row(const Attention& a, Workspace& workspace) {
  const size_t most_heads = std::min(a.group, kHeadsPerTask);
  // Rounded up so far that a growing cache mostly finds last time's scratch in the pool.
  const size_t stride = round_up(a.keys + 4, 256);
  const uint64_t room =
      uint64_t{stride} * most_heads +
      std::max(packed_size(a.depth, kKeysPerBlock), packed_size(kKeysPerBlock, a.value_depth));
  const Buffer scratch = workspace.borrow(room * workspace.threads() * sizeof(float));
  const size_t per_group = divide_up(a.group, kHeadsPerTask);
  const size_t per_batch = a.heads / a.group * per_group;
  const auto tasks = [&](size_t begin, size_t end, size_t thread) {
    float* scores = scratch.data<float>() + thread * room;
    for (size_t task = begin; task < end; ++task) {
      const size_t part = task / a.queries % per_batch;
      const size_t member = part % per_group * kHeadsPerTask;
      attend_rows(a, {task / a.queries / per_batch,
                      task % a.queries,
                      part / per_group * a.group + member,
                      std::min(kHeadsPerTask, a.group - member),
                      {scores, stride},
                      scores + stride * most_heads});
    }
  };
  workspace.parallel_ranges(a.batches * per_batch * a.queries, tasks_per_grain(a, most_heads),
                            tasks);
}

}  // namespace

[[gnu::noinline]] KeyRange visible_keys(const Attention& a, size_t batch, size_t query_index) {
  const int64_t length = a.extents ? a.extents[batch].length : static_cast<int64_t>(a.keys);
  const int64_t position =
      static_cast<int64_t>(query_index) + (a.extents ? a.extents[batch].offset : 0);
  const int64_t begin = std::clamp<int64_t>(position - a.left, 0, length);
  const int64_t end =
      a.right == Attention::kUnbounded ? length : std::clamp(position + a.right + 1, begin, length);
  return {static_cast<size_t>(begin), static_cast<size_t>(end)};
}

[[gnu::noinline]] void cap_scores(float softcap, float* scores, size_t count) {
  if (!(softcap > 0)) return;
  for (size_t i = 0; i < count; i += 4) {
    store(scores + i, simd::tanh(load(scores + i) / softcap) * softcap);
  }
}

[[gnu::noinline]] void mask_scores(const ScoreMask& mask, size_t batch, size_t head, size_t query,
                                   KeyRange keys, float* scores, size_t step) {
  const Heads& elements = mask.elements;
  if (!mask.is_boolean && elements.column == 1 && step == 1) {
    const float* terms = elements.at<float>(batch, head, query);
    ROLLED for (; keys.begin + 4 <= keys.end; keys.begin += 4, scores += 4) {
      store(scores, load(scores) + load(terms + keys.begin));
    }
  }
#pragma GCC unroll 1
  for (size_t key = keys.begin; key < keys.end; ++key, scores += step) {
    if (!mask.is_boolean) {
      *scores += elements.at<float>(batch, head, query)[key * elements.column];
    } else if (!elements.at<bool>(batch, head, query)[key * elements.column]) {
      *scores = mask.fill;
    }
  }
}

void attend(const Attention& attention, Workspace& workspace) {
  if (attention.batches * attention.heads * attention.queries * attention.value_depth == 0) return;
  if (goes_by_row(attention)) {
    attend_by_row(attention, workspace);
  } else {
    attend_in_blocks(attention, workspace);
  }
}

const char* method_of(const Attention& attention) {
  return goes_by_row(attention) ? "attention by row" : "attention in blocks";
}

}  // namespace onnxlet
