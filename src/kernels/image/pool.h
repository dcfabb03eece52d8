// The largest or the mean element of each window.
#pragma once

#include "core/dtype.h"
#include "core/window.h"
#include "core/workspace.h"

namespace onnxlet {

// A NaN in a window is its result. A window that holds only padding gives the type's lowest value
// as its largest, and 0 as its mean.
enum class Pooling : uint8_t { Max, Mean, MeanWithPadding };

// Both tensors are [outer, spatial..., inner], which covers both layouts, and neither is empty.
// The type is float32; Max also takes int8 and uint8.
void pool(Pooling pooling, DType type, const Window& window, size_t outer, size_t inner,
          const void* source, void* target, Workspace& workspace);

// Max over a window of one or two axes, with ONNX's row-major indices of the first largest
// elements. They count places in [outer, inner, spatial...]; an empty window has -1.
void max_pool_with_indices(const Window& window, size_t outer, size_t inner, const float* source,
                           float* target, int64_t* indices, Workspace& workspace);

// The taps of one output that read the input or its padding.
int32_t taps_with_padding(const WindowAxis& axis, int32_t index);

}  // namespace onnxlet
