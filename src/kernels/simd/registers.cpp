#include "kernels/simd/registers.h"

namespace onnxlet {

const int32_t kHiddenZero = 0;

}  // namespace onnxlet
