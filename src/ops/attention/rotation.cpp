#include "ops/attention/rotation.h"

#include "kernels/attention/rotary.h"
#include "kernels/elementwise/convert.h"

namespace onnxlet {

void rotate_heads(RunCall& call, const Rotation& rotation, const HeadLayout& layout,
                  const Tensor& source, const Heads& target, TokenPosition position) {
  if (source.size() == 0) return;
  const size_t pairs = rotation.pairs;
  const RotarySections& sections = rotation.sections;
  const Shape& table = call.shape(rotation.cos_input);
  // Only the rows in use are converted: the tables of a long context are large.
  const Buffer scratch = call.workspace().borrow(uint64_t{pairs} * 4 * sizeof(float));
  float* angles = scratch.data<float>();
  float* spare = angles + 2 * pairs;
  const auto look_up = [&](int64_t row, float* found) {
    for (size_t i = 0; i < 2; ++i) {
      const Tensor& cache = call.input(rotation.cos_input + i);
      convert(cache.type(), cache.raw() + row * table.back() * size_of(cache.type()),
              DType::Float32, found + i * pairs, pairs);
    }
  };
  const Heads heads = layout.in(source);
  for (size_t b = 0; b < layout.batches; ++b) {
    for (size_t token = 0; token < layout.length; ++token) {
      if (sections.sizes.empty()) look_up(position(b, token), angles);
      for (size_t stream = 0; stream < sections.sizes.size(); ++stream) {
        look_up(position(stream * layout.batches + b, token), spare);
        for (size_t i = 0; i < 2 * pairs; ++i) {
          if (sections.stream_of(i % pairs) == stream) angles[i] = spare[i] * sections.scale;
        }
      }
      for (size_t h = 0; h < layout.heads; ++h) {
        rotate({angles, angles + pairs, pairs, rotation.is_interleaved},
               heads.at<float>(b, h, token), target.at<float>(b, h, token), layout.depth);
      }
    }
  }
}

}  // namespace onnxlet
