// The floating-point types of 16 bits and fewer, as bit patterns.
#pragma once

#include <cstdint>

#include "core/dtype.h"

namespace onnxlet {

// Cast's `saturate` and `round_mode`, which only the 8-bit floats heed.
struct Rounding {
  enum class Mode : uint8_t { Up, Down, Nearest };
  bool saturate = true;
  Mode mode = Mode::Up;  // float8e8m0 alone; every other type rounds to nearest, ties to even
};

double decode_minifloat(DType type, uint32_t bits);
uint32_t encode_minifloat(DType type, double value, Rounding rounding = {});

}  // namespace onnxlet
