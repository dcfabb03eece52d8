#include "ops/attention/rotation.h"

#include "core/error.h"
#include "kernels/attention/rotary.h"
#include "kernels/elementwise/convert.h"

namespace onnxlet {

size_t RotarySections::stream_of(size_t pair) const {
  const auto index = static_cast<int64_t>(pair);
  if (are_interleaved) return index / 3 < sizes[pair % 3] ? pair % 3 : 0;
  return index < sizes[0] ? 0 : index < sizes[0] + sizes[1] ? 1 : 2;
}

void Rotation::reshape(ReshapeCall& call, size_t table_rank, int64_t rotated, size_t depth) {
  call.require_type(cos_input_, kFloats);
  call.require_type(cos_input_ + 1, kFloats);
  call.require_rank(cos_input_, table_rank);
  const Shape& table = call.shape(cos_input_);
  call.require_shape(cos_input_ + 1, table);
  require(rotated >= 0 && rotated % 2 == 0 && rotated <= static_cast<int64_t>(depth) &&
              rotated / 2 <= table.back(),
          "cannot rotate {} of a head's {} elements with caches of shape {}", rotated, depth,
          table);
  pairs_ = rotated / 2;
  const Shape& sizes = sections_.sizes;
  require(sizes.empty() || sizes[0] + sizes[1] + sizes[2] == rotated / 2,
          "mrope_section is {}, but there are {} pairs", sizes, pairs_);
}

void Rotation::apply(RunCall& call, const HeadLayout& layout, const Tensor& source,
                     const Heads& target, Position position) const {
  if (source.size() == 0) return;
  const Shape& table = call.shape(cos_input_);
  const size_t positions = table.count(0, table.size() - 1);
  // Only the rows in use are converted: the tables of a long context are large.
  const Buffer scratch = call.workspace().borrow(uint64_t{pairs_} * 4 * sizeof(float));
  float* angles = scratch.data<float>();
  float* spare = angles + 2 * pairs_;
  const auto look_up = [&](int64_t row, float* found) {
    require(row >= 0 && row < static_cast<int64_t>(positions),
            "position {} is outside the {} rows of cos_cache", row, positions);
    for (size_t i = 0; i < 2; ++i) {
      const Tensor& cache = call.input(cos_input_ + i);
      convert(cache.type(), cache.raw() + row * table.back() * size_of(cache.type()),
              DType::Float32, found + i * pairs_, pairs_);
    }
  };
  const Heads heads = layout.in(source);
  for (size_t b = 0; b < layout.batches; ++b) {
    for (size_t token = 0; token < layout.length; ++token) {
      if (sections_.sizes.empty()) look_up(position(b, token), angles);
      for (size_t stream = 0; stream < sections_.sizes.size(); ++stream) {
        look_up(position(stream * layout.batches + b, token), spare);
        for (size_t i = 0; i < 2 * pairs_; ++i) {
          if (sections_.stream_of(i % pairs_) == stream) angles[i] = spare[i] * sections_.scale;
        }
      }
      for (size_t h = 0; h < layout.heads; ++h) {
        rotate({angles, angles + pairs_, pairs_, is_interleaved_}, heads.at<float>(b, h, token),
               target.at<float>(b, h, token), layout.depth);
      }
    }
  }
}

}  // namespace onnxlet
