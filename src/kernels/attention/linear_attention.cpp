#include "kernels/attention/linear_attention.h"

#include "kernels/gemm/gemm.h"
#include "kernels/simd/vector_math.h"

namespace onnxlet {

using namespace simd;

namespace {

// Row i of the state becomes kept[i] * row + key[i] * value.
[[gnu::noinline]] void write_state(float* state, size_t depth, size_t width, const float* kept,
                                   const float* key, const float* value) {
#pragma GCC unroll 1
  for (size_t i = 0; i < depth; ++i, state += width) {
    const f32x4 share = splat(kept[i]);
    const f32x4 factor = splat(key[i]);
    size_t j = 0;
    for (; j + 4 <= width; j += 4)
      store(state + j, madd(factor, load(value + j), share * load(state + j)));
#pragma GCC unroll 1
    for (; j < width; ++j) state[j] = key[i] * value[j] + kept[i] * state[j];
  }
}

}  // namespace

void attend_linearly(const Attention& a, size_t shared_queries, size_t shared_keys,
                     const Heads& decay, const Heads& rate, float* states, Workspace& workspace) {
  const size_t heads = a.heads / a.group;
  const size_t width = a.value_depth;
  const uint64_t room = 2 * uint64_t{a.depth} + width + packed_size(a.depth, width);
  const Buffer scratch = workspace.borrow(room * workspace.threads() * sizeof(float));
  workspace.parallel_for(a.batches * heads, [&](size_t matrix, size_t thread) {
    const size_t batch = matrix / heads;
    const size_t head = matrix % heads;
    float* state = states + matrix * a.depth * width;
    float* kept = scratch.data<float>() + thread * room;
    float* decayed_key = kept + a.depth;
    float* correction = decayed_key + a.depth;
    const auto read = [&](const float* probe, float* target, const Epilogue& epilogue) {
      gemm(1, {probe}, StridedMatrix{state, a.depth, width, width}, {target}, epilogue,
           correction + width);
    };
    for (size_t t = 0; t < a.queries; ++t) {
      const float* key = a.key.at<float>(batch, head / shared_keys, t);
      const float* value = a.value.at<float>(batch, head, t);
      float share = 1;
#pragma GCC unroll 1
      for (size_t i = 0; i < a.depth; ++i) {
        if (decay.data && (i == 0 || decay.column != 0)) {
          share = simd::exp(splat(decay.at<float>(batch, head, t)[i]))[0];
        }
        kept[i] = share;
        decayed_key[i] = share * key[i];
      }
      if (rate.data) {
        read(decayed_key, correction, {.scale = -1, .residual = {value}});
        const float beta = *rate.at<float>(batch, head, t);
#pragma GCC unroll 1
        for (size_t j = 0; j < width; ++j) correction[j] *= beta;
        value = correction;
      }
      write_state(state, a.depth, width, kept, key, value);
      for (size_t h = head * a.group; h < (head + 1) * a.group; ++h) {
        read(a.query.at<float>(batch, h / shared_queries, t), a.result.at<float>(batch, h, t),
             {.scale = static_cast<float>(a.scale)});
      }
    }
  });
}

}  // namespace onnxlet
