#include "kernels/gemm/strips.h"

#include <algorithm>

#include "kernels/gemm/microkernel.h"
#include "kernels/gemm/wide_tile.h"

namespace onnxlet {

void multiply_strips(const StripPlan& plan, size_t rows, Rows<const float> a, Rows<float> c,
                     const Epilogue& epilogue, FunctionRef<void(const StripProduct&)> multiply,
                     Workspace& workspace) {
  if (rows == 0) return;
  if (rows >= kTileRows)
    note_product(uint64_t{rows} * plan.scratch_floats / plan.width * plan.columns);
  const size_t strips = divide_up(plan.columns, plan.width);
  const Buffer scratch =
      workspace.borrow(plan.scratch_floats * workspace.threads() * sizeof(float));
  const auto task = [&](size_t begin, size_t end, size_t thread) {
    for (size_t i = begin; i < end; ++i) {
      const size_t row = i / strips * plan.most_rows;
      const size_t column = i % strips * plan.width;
      multiply(
          {.column = column,
           .columns = std::min(plan.width, plan.columns - column),
           .rows = std::min(plan.most_rows, rows - row),
           .a = {a.data + row * a.stride, a.stride},
           .c = {c.data + row * c.stride + column, c.stride},
           .epilogue = epilogue_at(epilogue, row, column),
           .scratch = scratch.data<float>() + thread * static_cast<size_t>(plan.scratch_floats)});
    }
  };
  workspace.parallel_ranges(divide_up(rows, plan.most_rows) * strips, plan.grain, task);
}

}  // namespace onnxlet
