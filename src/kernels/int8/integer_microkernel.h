// The innermost loops of integer products. Only kernel sources and their tests include this.
#pragma once

#include "kernels/int8/integer_weights.h"

namespace onnxlet {

// What this engine makes of relaxed SIMD's dot products of bytes. They are specified for inputs of
// seven bits; with the eighth, the specification lets an engine choose, but only once.
struct ByteDot {
  bool is_exact;   // four products add up without saturating
  bool is_signed;  // the input counts as int8, and otherwise as uint8
};
ByteDot byte_dot();

// With two vectors of weights, a fifth row is no quicker.
inline constexpr size_t kStripRows = 4;
inline constexpr size_t kTileSums = kStripRows * IntegerWeights::kWidth;

// A few rows of the input by some panels. All distances count bytes.
struct Strip {
  const std::byte* rows[kStripRows];
  const uint32_t* run_offsets;  // from the start of a row
  size_t runs;
  size_t run_size;       // of a run's weights
  size_t row_pitch = 0;  // by which the rows move on with each panel
  const std::byte* weights;
  size_t panel_pitch;
  size_t panels;
  const IntegerWeights::Spill* spills = nullptr;
  uint32_t input_zero = 0;  // for Quads and Octets
};

// Writes sums as [panel][kStripRows][8]. They wrap.
using StripKernel = void (*)(const Strip& strip, uint32_t* sums);

// These read 16-bit inputs, and weights that IntegerWeights::widen wrote. In the second, each tap
// is a run of the input, and a last one is read if their number is odd.
void multiply_pairs(const Strip& strip, uint32_t* sums);
void multiply_depthwise(const Strip& strip, uint32_t* sums);

// These read packed panels. The first takes one row of 16-bit inputs.
void multiply_row_by_pairs(const Strip& strip, uint32_t* sums);
StripKernel quad_kernel(IntegerWeights::Form form, bool is_exact, bool is_one_row);

}  // namespace onnxlet
