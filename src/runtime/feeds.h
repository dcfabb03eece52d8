// Checking what a caller feeds against what the model declares.
#pragma once

#include "core/value.h"
#include "graph/graph.h"

namespace onnxlet {

// Tools declare a shape of [] where they do not know it, so such an input takes any shape.
bool has_checked_shape(const Port& input);

// Throws unless the value is of the input's type and shape. Callers feed a list of one for a
// scalar, and that is reshaped.
void accept_feed(const Port& input, Value& feed);

}  // namespace onnxlet
