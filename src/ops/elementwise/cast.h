// How Cast and CastLike round, for any device.
#pragma once

#include "core/minifloat.h"
#include "ops/node_reader.h"

namespace onnxlet {

Rounding read_rounding(NodeReader& node);

}  // namespace onnxlet
