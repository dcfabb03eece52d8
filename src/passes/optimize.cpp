#include "passes/optimize.h"

namespace onnxlet {

void optimize(Graph& graph, Folding& folding) {
  folding.dequantizes = true;
  graph.for_each_graph([&](Graph& level) { fold_constants(level, folding); });
}

}  // namespace onnxlet
