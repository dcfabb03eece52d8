// The feeds of a fuzzed model are the initializers that have an input's name. A sequence has one
// for each item, a map one for its keys and one for its values, and an empty optional none.
#pragma once

#include <vector>

#include "core/value.h"
#include "onnx-ml.pb.h"

namespace onnxlet {

// Takes them out of the graph.
std::vector<Value> take_feeds(onnx::GraphProto& graph);

}  // namespace onnxlet
