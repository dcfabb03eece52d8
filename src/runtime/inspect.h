// What a model holds, without reading its weights.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "onnx/model.h"

namespace onnxlet {

struct OperatorUse {
  std::string op;  // as Node::op
  int opset;
  size_t count;  // subgraphs and expanded functions included
  bool is_supported;
};

// In the order of first use.
std::vector<OperatorUse> list_operators(Model& model);

// Throws one error that lists all the operators that cannot run.
void require_supported(Model& model);

}  // namespace onnxlet
