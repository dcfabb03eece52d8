// The time that each node of a run took, and the numbers that it gave.
#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "core/value.h"

namespace onnxlet {

// Of the numbers in some tensors. The parts of a complex one count as two.
struct Range {
  // The value is on the host. One that is no tensor of numbers adds nothing.
  void add(const Value& value);

  // Of the finite ones.
  double least = INFINITY;
  double most = -INFINITY;
  double nans = 0;
  double infinities = 0;
};

// Nodes of subgraphs have a record for each time that they ran, and the node that holds them none.
struct NodeRecord {
  std::string name;
  std::string op;
  std::string model_op;  // that of the model's node, which passes may have made `op` of
  const char* kernel;
  double start;     // milliseconds, as now_ms() gives them, less the time taken for ranges
  double duration;  // milliseconds
  // Empty for what is left out or is not a tensor.
  std::vector<std::optional<Shape>> input_shapes;
  std::vector<std::optional<Shape>> output_shapes;
  bool is_on_gpu = false;
  std::string reason{};  // why it ran on the CPU, in a session that has a GPU
  Range range{};         // of all its outputs
};

using Profile = std::vector<NodeRecord>;

// A steady clock.
double now_ms();

}  // namespace onnxlet
