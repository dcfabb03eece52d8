// The time that each node of a run took.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/shape.h"

namespace onnxlet {

// Nodes of subgraphs have a record for each time that they ran, and the node that holds them none.
struct NodeRecord {
  std::string name;
  std::string op;
  const char* kernel;
  double start;     // milliseconds, as now_ms() gives them
  double duration;  // milliseconds
  // Empty for what is left out or is not a tensor.
  std::vector<std::optional<Shape>> input_shapes;
  std::vector<std::optional<Shape>> output_shapes;
  bool is_on_gpu = false;
  std::string reason{};  // why it ran on the CPU, in a session that has a GPU
};

using Profile = std::vector<NodeRecord>;

// A steady clock.
double now_ms();

}  // namespace onnxlet
