// A node's named setting.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "graph/constant.h"

namespace onnxlet {

class Graph;

// A single number or text is a list of one.
struct Attribute {
  enum class Kind : uint8_t { Int, Ints, Float, Floats, String, Strings, Tensor, Graph, Other };

  std::string name;
  Kind kind = Kind::Other;
  std::vector<int64_t> ints;
  std::vector<float> floats;
  std::vector<std::string> strings;
  std::shared_ptr<Constant> tensor;
  std::shared_ptr<Graph> graph;
};

}  // namespace onnxlet
