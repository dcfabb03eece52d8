#include "ops/batched_product.h"

#include "kernels/convert.h"
#include "kernels/gemm.h"

namespace onnxlet {
namespace {

// Fewer multiply-adds than this do not repay being handed to another thread.
constexpr uint64_t kLeastWork = 1 << 16;

void multiply_floats(const BatchedProduct& sizes, const float* a, const float* b, float* result,
                     Workspace& workspace) {
  const size_t depth = sizes.depth;
  const size_t columns = sizes.columns;
  const auto right = [&](size_t batch) {
    return StridedMatrix{b + batch * depth * columns, depth, columns,
                         sizes.transposes_b ? 1 : columns, sizes.transposes_b ? depth : 1};
  };
  const uint64_t room = packed_size(depth, columns);
  const bool splits_rows = sizes.batches == 1 && sizes.rows > 1;
  const Buffer scratch =
      workspace.borrow(room * (splits_rows ? 1 : workspace.threads()) * sizeof(float));
  if (splits_rows) {
    gemm(sizes.rows, {a, depth}, pack_panels(right(0), scratch.data<float>()), {result, columns},
         {}, workspace);
    return;
  }
  const auto products = [&](size_t begin, size_t end, size_t thread) {
    for (size_t batch = begin; batch < end; ++batch) {
      const size_t row = batch * sizes.rows;
      gemm(sizes.rows, {a + row * depth, depth}, right(batch), {result + row * columns, columns},
           {}, scratch.data<float>() + thread * room);
    }
  };
  workspace.parallel_ranges(sizes.batches, kLeastWork / (room * sizes.rows + 1) + 1, products);
}

template <class T>
void multiply_plainly(const BatchedProduct& sizes, const void* left, const void* right,
                      void* target) {
  const auto [batches, rows, depth, columns, transposes_b] = sizes;
  const auto* a = static_cast<const T*>(left);
  auto* result = static_cast<T*>(target);
  for (size_t row = 0; row < batches * rows; ++row, a += depth) {
    const T* b = static_cast<const T*>(right) + row / rows * depth * columns;
    for (size_t j = 0; j < columns; ++j) {
      T sum = 0;
      for (size_t k = 0; k < depth; ++k) {
        sum += a[k] * b[transposes_b ? j * depth + k : k * columns + j];
      }
      *result++ = sum;
    }
  }
}

}  // namespace

void multiply_batches(const RunCall& call, const BatchedProduct& sizes, const Tensor& a,
                      const Tensor& b, Tensor& result) {
  if (result.type() == DType::Float32) {
    multiply_floats(sizes, a.data<float>(), b.data<float>(), result.data<float>(),
                    call.workspace());
  } else if (result.type() == DType::Float64) {
    multiply_plainly<double>(sizes, a.raw(), b.raw(), result.raw());
  } else {
    Tensor wide = call.temporary(DType::Uint64, result.shape());
    multiply_plainly<uint64_t>(sizes, call.converted(a, wide.type()).raw(),
                               call.converted(b, wide.type()).raw(), wide.raw());
    convert(wide.type(), wide.raw(), result.type(), result.raw(), result.size());
  }
}

}  // namespace onnxlet
