// Conversion between element types.
#pragma once

#include "core/minifloat.h"

namespace onnxlet {

// What convert_elements does, with vector paths for the common pairs.
void convert(DType from, const void* source, DType to, void* target, size_t count,
             Rounding rounding = {});

}  // namespace onnxlet
