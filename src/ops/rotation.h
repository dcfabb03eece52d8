// Rotary position embedding of all heads, by tables of cosines and sines.
#pragma once

#include "ops/heads.h"

namespace onnxlet {

class Rotation {
 public:
  // The row of the tables for a token.
  using Position = FunctionRef<int64_t(size_t batch, size_t token)>;

  // The cosines are this input, and the sines the next.
  Rotation(size_t cos_input, bool is_interleaved)
      : cos_input_(cos_input), is_interleaved_(is_interleaved) {}

  // The first `rotated` of each head's `depth` elements are turned, by the tables' first columns.
  void reshape(ReshapeCall& call, size_t table_rank, int64_t rotated, size_t depth);

  // Source and target hold floats. Throws for a position that the tables lack.
  void apply(RunCall& call, const HeadLayout& layout, const Tensor& source, const Heads& target,
             Position position) const;

 private:
  size_t cos_input_;
  bool is_interleaved_;
  size_t pairs_ = 0;
};

}  // namespace onnxlet
