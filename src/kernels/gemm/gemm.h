// Products of float matrices: C = epilogue(A B), where B is packed for the microkernel.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/workspace.h"
#include "kernels/elementwise/activation.h"

namespace onnxlet {

// A matrix whose rows are dense. The stride counts floats.
template <class T>
struct Rows {
  T* data = nullptr;
  size_t stride = 0;
};

// B before it is packed: element (k, n) is data[k * depth_stride + n * column_stride].
struct StridedMatrix {
  const float* data = nullptr;
  size_t depth = 0;
  size_t columns = 0;
  size_t depth_stride = 0;
  size_t column_stride = 1;
};

// B once it is packed, in memory that something else owns.
struct Panels {
  const float* data = nullptr;
  size_t depth = 0;
  size_t columns = 0;
  bool is_narrow = false;
};

// C = activation(scale * product + bias + residual).
struct Epilogue {
  float scale = 1;
  const float* bias = nullptr;   // one for each column
  Rows<const float> residual{};  // may be C itself, to accumulate
  Activation activation{};
};

// A float32 sum of more terms would lose digits, and is taken in pieces.
inline constexpr size_t kLongestSum = 8192;

// The floats that B takes when it is packed.
uint64_t packed_size(size_t depth, size_t columns);

// Packs into packed_size floats at `target`. It is fast when either stride is 1.
Panels pack_panels(const StridedMatrix& b, float* target);

// Packed weights that own their memory.
class PackedMatrix {
 public:
  PackedMatrix() = default;
  explicit PackedMatrix(const StridedMatrix& b);
  const Panels& panels() const { return panels_; }

 private:
  Buffer buffer_;
  Panels panels_;
};

// A is rows x b.depth and C is rows x b.columns; any of the three may be 0. A single row takes a
// matrix-vector kernel. This form stays on the calling thread and allocates nothing, so tasks may
// call it.
void gemm(size_t rows, Rows<const float> a, const Panels& b, Rows<float> c,
          const Epilogue& epilogue = {});

// The same on all threads, where the work is large enough.
void gemm(size_t rows, Rows<const float> a, const Panels& b, Rows<float> c,
          const Epilogue& epilogue, Workspace& workspace);

// Up to this many rows, reading B where it lies is quicker than packing it.
inline constexpr size_t kMostUnpackedRows = 2;

// For a B that is used once. It is packed into packed_size floats of `scratch`, or read where it
// lies if A has too few rows to repay that. Tasks may call this too.
void gemm(size_t rows, Rows<const float> a, const StridedMatrix& b, Rows<float> c,
          const Epilogue& epilogue, float* scratch);

}  // namespace onnxlet
