// From ONNX's protobuf messages to a graph.
#pragma once

#include <cstddef>
#include <span>

#include "onnx/model.h"

namespace onnxlet {

// What a caller adds to the ports of the main graph, by name.
struct ExtraPorts {
  std::vector<std::string> inputs;   // among Model::defaults; their initializers are dropped
  std::vector<std::string> outputs;  // any values of the main graph; these come last
};

// Parses a ModelProto. The graph comes sorted, with functions expanded, Constant nodes turned into
// constants, and every name resolved. Operators are not looked at. External data is not read: its
// constants note where it lies.
//
// To keep weights out of memory, the caller may cut a tensor's little-endian data out of the
// message, and mark the tensor as external data with the usual "offset" and "length" and, in place
// of "location", the key "self": the data then lies in the model's own file.
Model import_model(std::span<const std::byte> bytes, const ExtraPorts& extra = {});

}  // namespace onnxlet
