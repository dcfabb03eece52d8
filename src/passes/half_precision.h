// Computing float16 and bfloat16 models in float32, with casts only where such a stretch ends.
#pragma once

#include "passes/fold.h"

namespace onnxlet {

// Needs the edges' types. Returns whether it changed anything.
bool widen_halves(Graph& graph, Folding& folding);

}  // namespace onnxlet
