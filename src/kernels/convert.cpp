#include "kernels/convert.h"

#include "core/elements.h"

namespace onnxlet {

void convert(DType from, const void* source, DType to, void* target, size_t count,
             Rounding rounding) {
  convert_elements(from, source, to, target, count, rounding);
}

}  // namespace onnxlet
