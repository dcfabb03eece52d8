// Works out Edge::type and Edge::dims. What it records holds in every run that gets that far;
// what a model declares of anything but its inputs plays no part.
#pragma once

#include "passes/analysis/shape_values.h"

namespace onnxlet {

class Inference {
 public:
  // From what is known of the node's inputs, or of the outputs of its subgraphs. Returns false if
  // that ended in an error.
  bool infer(Node& node);

  // Gives each unknown dimension a symbol of its own.
  void name_dims(Edge& edge);

 private:
  void infer_branches(Node& node);

  int64_t next_symbol_ = kFirstSymbol;
};

}  // namespace onnxlet
