#include "kernels/gemm/decoded_gemm.h"

#include "kernels/gemm/strips.h"

namespace onnxlet {

void decoded_gemm(size_t rows, size_t depth, size_t columns, const float* a, DecodeStrip decode,
                  const float* bias, float* c, Workspace& workspace) {
  const uint64_t floats = uint64_t{depth} * kStripWidth + packed_size(depth, kStripWidth);
  const auto by_strip = [&](const StripProduct& part) {
    gemm(part.rows, part.a, decode(part.column, part.columns, part.scratch), part.c, part.epilogue,
         part.scratch + depth * kStripWidth);
  };
  // Decoding is dear, so each strip is decoded once for all rows.
  multiply_strips({.columns = columns,
                   .width = kStripWidth,
                   .most_rows = rows,
                   .grain = 1,
                   .scratch_floats = floats},
                  rows, {a, depth}, {c, columns}, {.bias = bias}, by_strip, workspace);
}

}  // namespace onnxlet
