// Rotary position embedding.
#pragma once

#include <cstddef>

namespace onnxlet {

// The angles of one position, one for each pair of elements.
struct Angles {
  const float* cos;
  const float* sin;
  size_t pairs;
  bool is_interleaved;  // pair i is elements 2i and 2i + 1, and not i and i + pairs
};

// Turns the pairs at the start of a head, and copies the rest. y is not x.
void rotate(const Angles& angles, const float* x, float* y, size_t depth);

}  // namespace onnxlet
