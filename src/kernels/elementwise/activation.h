// The loops of the activations.
#pragma once

#include <cstddef>

#include "core/functions.h"

namespace onnxlet {

// y may be x.
void activate(const Activation& activation, const float* x, float* y, size_t count);

}  // namespace onnxlet
