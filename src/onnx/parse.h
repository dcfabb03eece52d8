// From bytes to a ModelProto.
#pragma once

#include <cstddef>
#include <span>

#include "onnx-ml.pb.h"

namespace onnxlet {

// The message lives as long as the arena. There, parsing is quicker, and one that runs out of
// memory leaks nothing.
onnx::ModelProto& parse_model(std::span<const std::byte> bytes, google::protobuf::Arena& arena);

[[noreturn]] void fail_for_nesting();

}  // namespace onnxlet
