// Constant folding.
#pragma once

#include "core/workspace.h"
#include "graph/graph.h"

namespace onnxlet {

// What the folding of one model may spend, so that a small file loads quickly and in little
// memory. A node past the budget is left to run time.
struct Folding {
  Folding(Workspace& workspace, uint64_t file_bytes);

  Workspace& workspace;
  uint64_t spare_bytes;  // by which results may outgrow their inputs
  uint64_t spare_steps;
  // Off at first, so that passes can find quantized weights.
  bool dequantizes = false;
};

// If the node reads only constants, its readers get constants in its place: small ones at once, and
// others as recipes, which are not loaded whatever their size. One that fails is left to run time.
bool fold_node(Graph& graph, Node& node, Folding& folding);

// Folds all that it can of one graph, and tidies it. Returns whether anything was folded.
bool fold_constants(Graph& graph, Folding& folding);

}  // namespace onnxlet
