#include "kernels/gemm/decoded_gemm.h"

#include <algorithm>

namespace onnxlet {

void decoded_gemm(size_t rows, size_t depth, size_t columns, const float* a, DecodeStrip decode,
                  const float* bias, float* c, Workspace& workspace) {
  const uint64_t floats = uint64_t{depth} * kStripWidth + packed_size(depth, kStripWidth);
  const Buffer scratch = workspace.borrow(floats * workspace.threads() * sizeof(float));
  workspace.parallel_ranges(columns, kStripWidth, [&](size_t begin, size_t end, size_t thread) {
    float* strip = scratch.data<float>() + thread * static_cast<size_t>(floats);
    gemm(rows, {a, depth}, decode(begin, end - begin, strip), {c + begin, columns},
         {.bias = bias ? bias + begin : nullptr}, strip + depth * kStripWidth);
  });
}

}  // namespace onnxlet
