// Cast, as a step of a formula.
#pragma once

#include "core/minifloat.h"
#include "gpu/kernel.h"
#include "gpu/ops/formula.h"

namespace onnxlet::gpu {

// The types that formulas compute with, and the 8-bit floats that they can convert.
inline constexpr TypeSet kComputable = kReals | kIntegers | kBool;
inline constexpr TypeSet kSignedFloat8s = kFloat8s & ~types(DType::Float8e8m0);

// Takes and gives a value as a shader reads the type. So a half or a narrow integer is rounded or
// wrapped only when it is stored. The packed integers may be a source too.
std::string cast(Formula& formula, std::string_view value, DType from, DType to,
                 Rounding rounding = {});

}  // namespace onnxlet::gpu
