// Computing float16 and bfloat16 models in float32, with casts only where such a stretch ends.
#pragma once

#include "passes/fold.h"

namespace onnxlet {

// Whether an input, a constant or a Cast brings such a type in, at any depth.
bool has_halves(Graph& graph);

// Whether a GPU may store the results of widened float16 arithmetic in 16 bits again. That rounds
// them, so it is left to optimized graphs, where fusion has removed most such results.
enum class Activations { StayWide, MayNarrow };

// Needs the edges' types. Returns whether it changed anything.
bool widen_halves(Graph& graph, Folding& folding, Activations activations);

}  // namespace onnxlet
