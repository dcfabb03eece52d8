// Products with weights that lie column by column, and are decoded as they are read: see
// shaders/coded_weights.wgsl.
#pragma once

#include <array>

#include "gpu/ops/product.h"

namespace onnxlet::gpu {

// A stack of matrices [columns, depth] of (code - zero point) * scale, or of plain floats.
struct CodedWeights {
  // Binds all parts, for a shader that includes coded_weights.wgsl.
  void set_in(Dispatch& dispatch) const;

  DeviceTensor codes;
  size_t depth;
  size_t columns;
  size_t bits = 0;        // of a code, or 0 for floats
  size_t block_size = 0;  // a power of two
  // In codes, from one column to the next and along the depth.
  size_t column_step = depth;
  size_t depth_step = 1;

  std::optional<DeviceTensor> scales{};
  // Floats, or bytes full of codes. Without them, the zero point is the middle code.
  std::optional<DeviceTensor> zero_points{};
  // In zero points, from one matrix to the next and from one column to the next.
  size_t zero_point_steps[2]{};
  // For each place along the depth, its block.
  std::optional<DeviceTensor> block_indices{};
  // As in bitsandbytes: a code picks one of these, the first of a byte is in its high bits, and
  // blocks run on from one line into the next.
  const std::array<float, 16>* codebook = nullptr;
};

// Which matrix of the stack each row of the result takes. Its bias has a row for each matrix.
struct Routes {
  // A team is this many rows that take one matrix, and so can be a tile.
  static constexpr size_t kTeamRows = 32;

  DeviceTensor matrices;  // an int32 for each row
  // [teams, kTeamRows] of row numbers, with -1 in the spare places, which come last.
  std::optional<DeviceTensor> teams{};
  size_t repeats = 1;  // so many rows of the result are made from each row of A
};

bool can_normalize(size_t rows, const CodedWeights& weights);
bool can_make_gate(size_t rows, const CodedWeights& weights, const CodedWeights& of_gate);

// `rows` counts those of the result.
void multiply_coded(EncodeCall& call, size_t rows, const DeviceTensor& a,
                    const CodedWeights& weights, const Epilogue& epilogue,
                    const Routes* routes = nullptr, const Neighbours& neighbours = {});

}  // namespace onnxlet::gpu
