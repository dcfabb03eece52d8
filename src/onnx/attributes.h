// From attribute messages to attributes.
#pragma once

#include "graph/attribute.h"
#include "onnx/tensors.h"

namespace onnxlet {

// All but the name, and a graph's contents: those depend on where the attribute stands.
Attribute import_attribute(const onnx::AttributeProto& proto, TensorImporter& tensors);

// The tensor that a Constant node's one attribute spells.
std::shared_ptr<Constant> constant_from(const Attribute& attribute);

}  // namespace onnxlet
