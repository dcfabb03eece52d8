// Rotary position embedding of all heads, by tables of cosines and sines.
#pragma once

#include "ops/attention/heads.h"

namespace onnxlet {

// In a multimodal model a token has three positions: in time, height and width. Each pair of
// elements is turned by one of them.
struct RotarySections {
  // Which of the three.
  size_t stream_of(size_t pair) const;

  Shape sizes;  // the number of pairs for each; empty if there is just one position
  bool are_interleaved = false;  // they take turns while they last, and do not follow each other
  float scale = 1;               // of the tables
};

class Rotation {
 public:
  // The row of the tables for a token. Further positions count as further batches.
  using Position = FunctionRef<int64_t(size_t batch, size_t token)>;

  // The cosines are this input, and the sines the next.
  Rotation(size_t cos_input, bool is_interleaved, const RotarySections& sections = {})
      : cos_input_(cos_input), is_interleaved_(is_interleaved), sections_(sections) {}

  // The first `rotated` of each head's `depth` elements are turned, by the tables' first columns.
  void reshape(ReshapeCall& call, size_t table_rank, int64_t rotated, size_t depth);

  // Source and target hold floats. Throws for a position that the tables lack.
  void apply(RunCall& call, const HeadLayout& layout, const Tensor& source, const Heads& target,
             Position position) const;

 private:
  size_t cos_input_;
  bool is_interleaved_;
  RotarySections sections_;
  size_t pairs_ = 0;
};

}  // namespace onnxlet
