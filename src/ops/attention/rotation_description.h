// What a rotary position embedding means: it turns pairs of elements in each head, by tables of
// cosines and sines.
#pragma once

#include "ops/call.h"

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

struct Rotation {
  static constexpr const char* kBadPosition = "position {} is outside the {} rows of cos_cache";

  // The first `rotated` of each head's `depth` elements are turned, by the tables' first columns.
  void reshape(ReshapeCall& call, size_t table_rank, int64_t rotated, size_t depth);

  // The row of the tables for a token, which is checked. Further positions count as further
  // batches. Without `ids`, each stands for its own index plus `first`.
  int64_t row_of(const int64_t* ids, size_t batch, size_t token, int64_t first = 0) const;

  size_t cos_input;  // the sines are the next input
  bool is_interleaved;
  RotarySections sections{};
  size_t pairs = 0;
  size_t rows = 0;  // of the tables

  Shape id_strides{};      // for a batch entry and a token
  bool counts_up = false;  // from a single position, that of the first token
  bool wraps = false;      // negative positions count from the end
};

}  // namespace onnxlet
