// From type messages to declared types.
#pragma once

#include "graph/value_type.h"
#include "onnx-ml.pb.h"

namespace onnxlet {

ValueType import_type(const onnx::TypeProto& proto);

}  // namespace onnxlet
