// Shares out a product whose B is compressed. B is expanded one strip of columns at a time, into
// memory that is small enough to stay in the cache.
#pragma once

#include "kernels/gemm/gemm.h"

namespace onnxlet {

struct StripPlan {
  size_t columns;           // of B
  size_t width;             // of a strip; the last may be narrower
  size_t most_rows;         // of A in one product with a strip
  size_t grain;             // such products in one task
  uint64_t scratch_floats;  // for each thread
};

// Some rows of A by one strip. The operands start at its first row and column.
struct StripProduct {
  size_t column;
  size_t columns;
  size_t rows;
  Rows<const float> a;
  Rows<float> c;
  Epilogue epilogue;
  float* scratch;
};

// Calls `multiply`, on all threads, for products that together cover C.
void multiply_strips(const StripPlan& plan, size_t rows, Rows<const float> a, Rows<float> c,
                     const Epilogue& epilogue, FunctionRef<void(const StripProduct&)> multiply,
                     Workspace& workspace);

}  // namespace onnxlet
