// Checking what a caller feeds against what the model declares.
#pragma once

#include "core/value.h"
#include "graph/graph.h"

namespace onnxlet {

// Throws unless the value is of the input's type and shape. One element of any shape will do for
// a scalar, and is reshaped.
void accept_feed(const Port& input, Value& feed);

}  // namespace onnxlet
