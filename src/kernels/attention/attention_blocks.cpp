// Attention for many queries. A task takes up to 128 of them through the keys, a block at a time,
// and rescales what it has summed so far whenever a larger score turns up.
//
// Each query keeps one lane of a strip of eight: scores are [key][query] and results
// [column][query]. So the softmax needs no sums across lanes, and both products are one
// microkernel.
#include <algorithm>

#include "kernels/attention/attention_parts.h"

namespace onnxlet {

using namespace simd;

namespace {

constexpr size_t kStrip = 8;
constexpr size_t kPanel = 4;  // keys, or columns of the values, that the microkernel takes at once
constexpr size_t kQueriesPerTask = 128;
constexpr size_t kKeysPerBlock = 128;

// A float for each query of a strip.
struct Lanes {
  f32x4 half[2];
};

// Gathers `depth` vectors from four lines of a matrix, `step` vectors apart. Where there are fewer
// lines, the last is repeated.
[[gnu::noinline]] void pack(const float* source, size_t lines, size_t line_stride, size_t depth,
                            size_t depth_stride, float scale, f32x4* target, size_t step) {
  const float* line[4];
  for (size_t i = 0; i < 4; ++i) line[i] = source + std::min(i, lines - 1) * line_stride;
  size_t k = 0;
  if (line_stride == 1 && lines >= 4) {
#pragma GCC unroll 1
    for (; k < depth; ++k, target += step) *target = load(source + k * depth_stride) * scale;
  } else if (depth_stride == 1) {
    for (; k + 4 <= depth; k += 4) {
      f32x4 v[4];
      for (size_t i = 0; i < 4; ++i) v[i] = load(line[i] + k);
      transpose(v[0], v[1], v[2], v[3]);
      for (size_t i = 0; i < 4; ++i, target += step) *target = v[i] * scale;
    }
  }
#pragma GCC unroll 1
  for (; k < depth; ++k, target += step) {
    const size_t at = k * depth_stride;
    *target = f32x4{line[0][at], line[1][at], line[2][at], line[3][at]} * scale;
  }
}

// c[4 p + i] = carry * c[4 p + i] + the sum over k of a[p * panel_step + k][i] * b[k].
[[gnu::noinline]] void multiply(const f32x4* a, size_t panels, size_t panel_step, const Lanes* b,
                                size_t depth, const Lanes* carry, Lanes* c) {
  for (; panels > 0; --panels, a += panel_step, c += kPanel) {
    f32x4 sums[kPanel][2] = {};
    if (carry) {
      for (size_t i = 0; i < kPanel; ++i) {
        for (size_t h = 0; h < 2; ++h) sums[i][h] = c[i].half[h] * carry->half[h];
      }
    }
    const auto* factors = reinterpret_cast<const float*>(a);
#pragma GCC unroll 1
    for (const Lanes* lanes = b; lanes != b + depth; ++lanes, factors += kPanel) {
      for (size_t i = 0; i < kPanel; ++i) {
        const f32x4 factor = splat(factors[i]);
        for (size_t h = 0; h < 2; ++h) sums[i][h] = madd(factor, lanes->half[h], sums[i][h]);
      }
    }
    for (size_t i = 0; i < kPanel; ++i) c[i] = {sums[i][0], sums[i][1]};
  }
}

// Turns scores into weights, and brings a strip's largest scores and sums of weights up to date.
// `carry` is what the earlier weights have shrunk by.
[[gnu::noinline]] void weigh(Lanes* scores, size_t panels, Lanes& peaks, Lanes& sums,
                             Lanes& carry) {
  Lanes* const end = scores + panels * kPanel;
#pragma GCC unroll 1
  for (size_t h = 0; h < 2; ++h) {
    f32x4 peak = peaks.half[h];
    for (const Lanes* s = scores; s != end; s += kPanel) {
      peak = at_least(peak, at_least(at_least(s[0].half[h], s[1].half[h]),
                                     at_least(s[2].half[h], s[3].half[h])));
    }
    f32x4 sum{};
    for (Lanes* s = scores; s != end; s += kPanel) {
      for (size_t i = 0; i < kPanel; ++i) s[i].half[h] = weight_of(s[i].half[h] - peak);
      sum += (s[0].half[h] + s[1].half[h]) + (s[2].half[h] + s[3].half[h]);
    }
    carry.half[h] = weight_of(peaks.half[h] - peak);
    sums.half[h] = madd(sums.half[h], carry.half[h], sum);
    peaks.half[h] = peak;
  }
}

// Eight queries of one head. Lanes past the last query repeat it.
struct Strip {
  size_t batch;
  size_t head;
  size_t first;
  size_t last;

  size_t query(size_t lane) const { return std::min(first + lane, last); }
};

// Masks half a strip's scores with rows of a mask whose columns are dense.
template <class Element>
[[gnu::noinline]] void mask_half(const ScoreMask& mask, const Strip& strip, size_t half,
                                 KeyRange keys, Lanes* scores) {
  const Element* rows[4];
  for (size_t i = 0; i < 4; ++i) {
    rows[i] = mask.elements.at<Element>(strip.batch, strip.head, strip.query(4 * half + i));
  }
  const f32x4 fill = splat(mask.fill);
  for (size_t key = keys.begin; key < keys.end; key += kPanel, scores += kPanel) {
    if constexpr (std::is_same_v<Element, bool>) {
      u32x4 flags{};  // a byte for each key
      for (size_t i = 0; i < 4; ++i) flags[i] = load<uint32_t>(rows[i] + key);
      for (size_t i = 0; i < kPanel; ++i) {
        scores[i].half[half] = select((flags & (0xffU << 8 * i)) == 0, fill, scores[i].half[half]);
      }
    } else {
      f32x4 terms[4];
      for (size_t i = 0; i < 4; ++i) terms[i] = load(rows[i] + key);
      transpose(terms[0], terms[1], terms[2], terms[3]);
      for (size_t i = 0; i < kPanel; ++i) scores[i].half[half] += terms[i];
    }
  }
}

void mask_strip(const ScoreMask& mask, const Strip& strip, KeyRange keys, Lanes* scores) {
  if (mask.elements.column == 1) {
    const auto apply = mask.is_boolean ? mask_half<bool> : mask_half<float>;
    for (size_t half = 0; half < 2; ++half) apply(mask, strip, half, keys, scores);
    return;
  }
#pragma GCC unroll 1
  for (size_t lane = 0; lane < kStrip; ++lane) {
    mask_scores(mask, strip.batch, strip.head, strip.query(lane), keys,
                reinterpret_cast<float*>(scores) + lane, kStrip);
  }
}

// Of the keys from `first` on, hides those that a query does not see, and the last panel's padding.
void hide_keys(const Attention& a, const Strip& strip, size_t first, size_t count, Lanes* scores) {
#pragma GCC unroll 1
  for (size_t lane = 0; lane < kStrip; ++lane) {
    const KeyRange visible = visible_keys(a, strip.batch, strip.query(lane));
    float* column = reinterpret_cast<float*>(scores) + lane;
    const size_t begin = std::clamp(visible.begin, first, first + count) - first;
    const size_t end = std::clamp(visible.end, first, first + count) - first;
#pragma GCC unroll 1
    for (size_t i = 0; i < begin; ++i) column[i * kStrip] = -INFINITY;
#pragma GCC unroll 1
    for (size_t i = end; i < count; ++i) column[i * kStrip] = -INFINITY;
  }
}

// One task: some queries of one head.
class Sweep {
 public:
  static uint64_t scratch_vectors(const Attention& a) {
    const uint64_t widths = uint64_t{a.depth} + value_panels(a) * kPanel;
    const uint64_t strips = divide_up(std::min(a.queries, kQueriesPerTask), kStrip);
    return block_panels(a) * (widths + 2 * kPanel) + strips * 2 * (widths + 2);
  }

  Sweep(const Attention& a, size_t batch, size_t head, size_t first, f32x4* scratch)
      : a_(a),
        all_{batch, head, first, std::min(first + kQueriesPerTask, a.queries) - 1},
        keys_(scratch),
        values_(keys_ + block_panels(a) * a.depth),
        scores_(reinterpret_cast<Lanes*>(values_ + block_panels(a) * kPanel * value_panels(a))),
        states_(scores_ + block_panels(a) * kPanel) {}

  [[gnu::noinline]] void run() const {
    for (size_t q = all_.first; q <= all_.last; q += kStrip) start(strip_at(q));
    const KeyRange keys = keys_of(all_);
    for (size_t first = keys.begin; first < keys.end; first += kKeysPerBlock) {
      const KeyRange block{first, std::min(first + kKeysPerBlock, keys.end)};
      pack_block(block);
      for (size_t q = all_.first; q <= all_.last; q += kStrip) advance(strip_at(q), block);
    }
    for (size_t q = all_.first; q <= all_.last; q += kStrip) finish(strip_at(q));
  }

 private:
  struct State {
    Lanes& peaks;
    Lanes& sums;
    Lanes* queries;
    Lanes* results;
  };

  static size_t block_panels(const Attention& a) {
    return divide_up(std::min(a.keys, kKeysPerBlock), kPanel);
  }
  static size_t value_panels(const Attention& a) { return divide_up(a.value_depth, kPanel); }

  Strip strip_at(size_t first) const {
    return {all_.batch, all_.head, first, std::min(first + kStrip - 1, all_.last)};
  }

  State state_of(const Strip& strip) const {
    const size_t size = 2 + a_.depth + value_panels(a_) * kPanel;
    Lanes* state = states_ + (strip.first - all_.first) / kStrip * size;
    return {state[0], state[1], state + 2, state + 2 + a_.depth};
  }

  KeyRange keys_of(const Strip& strip) const {
    return {visible_keys(a_, strip.batch, strip.first).begin,
            visible_keys(a_, strip.batch, strip.last).end};
  }

  void start(const Strip& strip) const {
    const State state = state_of(strip);
    for (size_t h = 0; h < 2; ++h) {
      const size_t first = strip.query(4 * h);
      pack(a_.query.at<float>(strip.batch, strip.head, first), strip.last - first + 1, a_.query.row,
           a_.depth, a_.query.column, static_cast<float>(a_.scale), state.queries->half + h, 2);
      state.peaks.half[h] = splat(a_.sinks ? a_.sinks[strip.head] : -INFINITY);
      state.sums.half[h] = select(state.peaks.half[h] < kLeastPeak, f32x4{}, splat(1.0F));
      state.peaks.half[h] = at_least(state.peaks.half[h], splat(kLeastPeak));
    }
    std::fill_n(state.results, value_panels(a_) * kPanel, Lanes{});
  }

  void pack_block(KeyRange block) const {
    const size_t count = block.end - block.begin;
    const float* key = a_.key.at<float>(all_.batch, all_.head / a_.group, block.begin);
    for (size_t i = 0; i < count; i += kPanel) {
      pack(key + i * a_.key.row, count - i, a_.key.row, a_.depth, a_.key.column, 1,
           keys_ + i / kPanel * a_.depth, 1);
    }
    const float* value = a_.value.at<float>(all_.batch, all_.head / a_.group, block.begin);
    for (size_t i = 0; i < a_.value_depth; i += kPanel) {
      pack(value + i * a_.value.column, a_.value_depth - i, a_.value.column, count, a_.value.row, 1,
           values_ + i / kPanel * count, 1);
    }
  }

  void advance(const Strip& strip, KeyRange block) const {
    KeyRange keys = keys_of(strip);
    keys = {std::max(keys.begin, block.begin), std::min(keys.end, block.end)};
    if (keys.begin >= keys.end) return;
    const size_t skipped = (keys.begin - block.begin) / kPanel * kPanel;
    keys.begin = block.begin + skipped;
    const size_t panels = divide_up(keys.end - keys.begin, kPanel);
    const State state = state_of(strip);

    multiply(keys_ + skipped / kPanel * a_.depth, panels, a_.depth, state.queries, a_.depth,
             nullptr, scores_);
    cap_scores(a_.softcap, reinterpret_cast<float*>(scores_), panels * kPanel * kStrip);
    for (const ScoreMask& mask : a_.masks) {
      if (mask.elements.data) mask_strip(mask, strip, keys, scores_);
    }
    hide_keys(a_, strip, keys.begin, panels * kPanel, scores_);
    Lanes carry;
    weigh(scores_, panels, state.peaks, state.sums, carry);
    multiply(values_ + skipped, value_panels(a_), block.end - block.begin, scores_,
             keys.end - keys.begin, &carry, state.results);
  }

  void finish(const Strip& strip) const {
    const State state = state_of(strip);
    const size_t step = a_.result.column;
    for (size_t lane = 0; lane <= strip.last - strip.first; ++lane) {
      const float sum = reinterpret_cast<const float*>(&state.sums)[lane];
      const float* source = reinterpret_cast<const float*>(state.results) + lane;
      float* target = a_.result.at<float>(strip.batch, strip.head, strip.first + lane);
      const i32x4 kept = splat(a_.is_guarded(sum) ? 0 : -1);
      const float factor = 1 / sum;
      size_t i = 0;
      for (; step == 1 && i + 4 <= a_.value_depth; i += 4, source += 4 * kStrip) {
        const f32x4 row{source[0], source[kStrip], source[2 * kStrip], source[3 * kStrip]};
        store(target + i, as<i32x4>(row * factor) & kept);
      }
#pragma GCC unroll 1
      for (; i < a_.value_depth; ++i, source += kStrip) {
        target[i * step] = kept[0] != 0 ? *source * factor : 0;
      }
    }
  }

  const Attention& a_;
  Strip all_;
  f32x4* keys_;    // [panel of keys][depth]
  f32x4* values_;  // [panel of columns][key]
  Lanes* scores_;  // of one strip
  Lanes* states_;
};

}  // namespace

void attend_in_blocks(const Attention& a, Workspace& workspace) {
  const uint64_t room = Sweep::scratch_vectors(a);
  const Buffer scratch = workspace.borrow(room * workspace.threads() * sizeof(f32x4));
  const size_t tasks_per_head = divide_up(a.queries, kQueriesPerTask);
  const auto sweeps = [&](size_t begin, size_t end, size_t thread) {
    for (size_t task = begin; task < end; ++task) {
      const size_t matrix = task / tasks_per_head;
      Sweep(a, matrix / a.heads, matrix % a.heads, task % tasks_per_head * kQueriesPerTask,
            scratch.data<f32x4>() + thread * room)
          .run();
    }
  };
  workspace.parallel_ranges(a.batches * a.heads * tasks_per_head,
                            tasks_per_grain(a, std::min(a.queries, kQueriesPerTask)), sweeps);
}

}  // namespace onnxlet
