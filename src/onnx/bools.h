// Booleans as files hold them.
#pragma once

#include "core/tensor.h"

namespace onnxlet {

// Any byte but zero is true in a file, and operators count on 0 and 1. Other types are left alone.
inline void normalise_bools(Tensor& tensor) {
  if (tensor.type() != DType::Bool) return;
  for (std::byte& byte : std::span(tensor.raw(), tensor.size())) {
    if (byte != std::byte{0}) byte = std::byte{1};
  }
}

}  // namespace onnxlet
