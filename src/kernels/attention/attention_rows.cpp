// One query of some heads that share dense keys and values, which are read once for all of them.
// They are taken from several stretches in turn: one core reads those much faster than one.
#include <array>

#include "kernels/attention/attention_parts.h"

namespace onnxlet {
namespace {

using namespace simd;

// As many as leave room in the registers.
constexpr size_t stretches_for(size_t heads) { return heads <= 2 ? 4 : heads == 3 ? 3 : 2; }

// So many steps are summed apart, which keeps a long sum's digits.
constexpr size_t kPieceSteps = 32;

template <size_t kHeads>
void score(const DenseRows& keys, Rows<const float> queries, float scale, Rows<float> scores) {
  constexpr size_t kKeys = stretches_for(kHeads);
  const size_t stretch = divide_up(keys.count, kKeys);
  ROLLED for (size_t step = 0; step < stretch; ++step) {
    const auto index = [&](size_t j) { return std::min(j * stretch + step, keys.count - 1); };
    const float* key[kKeys];
    UNROLLED for (size_t j = 0; j < kKeys; ++j) key[j] = keys.data + index(j) * keys.stride;
    f32x4 sums[kHeads][kKeys] = {};
    ROLLED for (size_t k = 0; k < keys.width; k += 4) {
      f32x4 elements[kKeys];
      UNROLLED for (size_t j = 0; j < kKeys; ++j) elements[j] = load(key[j] + k);
      UNROLLED for (size_t i = 0; i < kHeads; ++i) {
        const f32x4 query = load(queries.data + i * queries.stride + k);
        UNROLLED for (size_t j = 0; j < kKeys; ++j) sums[i][j] =
            madd(query, elements[j], sums[i][j]);
      }
    }
    UNROLLED for (size_t i = 0; i < kHeads * kKeys; ++i) {
      scores.data[i / kKeys * scores.stride + index(i % kKeys)] =
          sum_lanes(sums[i / kKeys][i % kKeys]) * scale;
    }
  }
}

// `scratch` has a row for each head, and one of zeros that stands for the values past the last.
template <size_t kHeads>
void mix(const DenseRows& values, Rows<const float> weights, size_t first, size_t end,
         float* scratch) {
  constexpr size_t kKeys = stretches_for(kHeads);
  const size_t stretch = divide_up(values.count, kKeys);
  const size_t width = values.width;
  ROLLED for (size_t step = first; step < end; ++step) {
    const float* value[kKeys];
    f32x4 factors[kHeads][kKeys];
    UNROLLED for (size_t j = 0; j < kKeys; ++j) {
      const size_t index = j * stretch + step;
      const size_t key = std::min(index, values.count - 1);
      value[j] = index == key ? values.data + key * values.stride : scratch + kHeads * width;
      UNROLLED for (size_t i = 0; i < kHeads; ++i) {
        factors[i][j] = splat(weights.data[i * weights.stride + key]);
      }
    }
    ROLLED for (size_t k = 0; k < width; k += 4) {
      f32x4 sums[kHeads];
      UNROLLED for (size_t i = 0; i < kHeads; ++i) sums[i] = load(scratch + i * width + k);
      UNROLLED for (size_t j = 0; j < kKeys; ++j) {
        const f32x4 elements = load(value[j] + k);
        UNROLLED for (size_t i = 0; i < kHeads; ++i) sums[i] =
            madd(factors[i][j], elements, sums[i]);
      }
      UNROLLED for (size_t i = 0; i < kHeads; ++i) store(scratch + i * width + k, sums[i]);
    }
  }
}

}  // namespace

void score_dense_keys(size_t heads, const DenseRows& keys, Rows<const float> queries, float scale,
                      Rows<float> scores) {
  constexpr std::array kKernels{score<1>, score<2>, score<3>, score<4>};
  static_assert(kKernels.size() == kHeadsPerTask);
  kKernels[heads - 1](keys, queries, scale, scores);
}

void mix_dense_values(size_t heads, const DenseRows& values, Rows<const float> weights,
                      float* scratch, FunctionRef<void(size_t head, const float* piece)> add) {
  constexpr std::array kKernels{mix<1>, mix<2>, mix<3>, mix<4>};
  const size_t stretch = divide_up(values.count, stretches_for(heads));
  for (size_t step = 0; step < stretch; step += kPieceSteps) {
    std::memset(scratch, 0, (heads + 1) * values.width * sizeof(float));
    kKernels[heads - 1](values, weights, step, std::min(step + kPieceSteps, stretch), scratch);
    ROLLED for (size_t i = 0; i < heads; ++i) add(i, scratch + i * values.width);
  }
}

}  // namespace onnxlet
