// Refusing the inputs and options of an operator that are not implemented.
#pragma once

#include "ops/node_reader.h"

namespace onnxlet {

// Throws UNSUPPORTED if the node has the input, or the integer attribute at other than its default.
void refuse_input(NodeReader& node, size_t index, const char* name);
void refuse_option(NodeReader& node, const char* name, int64_t usual = 0);

}  // namespace onnxlet
