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
  // Errors that folding, inference and rules may pass over, since each is slow to throw. Past the
  // last, nodes stay as they are.
  int64_t spare_errors;
  // Off at first, so that passes can find quantized weights.
  bool dequantizes = false;
};

// If the node reads only constants, its readers get constants in its place: small ones at once, and
// others as recipes, which are not loaded whatever their size. One that fails is left to run time.
bool fold_node(Graph& graph, Node& node, Folding& folding);

}  // namespace onnxlet
