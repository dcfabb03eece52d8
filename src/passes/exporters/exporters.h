// Where an exporter's graph means something else than its nodes say by the standard. These passes
// change results, so they run with the optimizer off too. They need no types or shapes.
#pragma once

#include "graph/graph.h"

namespace onnxlet {

// The standard has no atan2, and exporters spell it with a quotient that is wrong on the axes.
void restore_atan2(Graph& graph);

// A Reshape copies the input's size where its target has a 0. A size that the graph takes from a
// Shape is meant as it is, even in a run where it is 0.
void take_computed_sizes_literally(Graph& graph);

}  // namespace onnxlet
