// The dimensions of common operators' outputs, where those of the inputs are known only in part.
// Each function gives kUnknownDim for a size that it cannot tell, and nullopt for a rank. It may
// throw if the node cannot run.
#pragma once

#include <optional>

#include "graph/graph.h"

namespace onnxlet::dims {

using Dims = std::optional<Shape>;

Dims of_input(const Node& node, size_t output);
Dims of_broadcast(const Node& node, size_t output);
Dims of_matmul(const Node& node, size_t output);
Dims of_projection(const Node& node, size_t output);
Dims of_recurrence(const Node& node, size_t output);
Dims of_gemm(const Node& node, size_t output);
Dims of_window(const Node& node, size_t output);
Dims of_reduction(const Node& node, size_t output);
Dims of_transpose(const Node& node, size_t output);
Dims of_reshape(const Node& node, size_t output);
Dims of_flatten(const Node& node, size_t output);
Dims of_unsqueeze(const Node& node, size_t output);
Dims of_concat(const Node& node, size_t output);
Dims of_split(const Node& node, size_t output);
Dims of_slice(const Node& node, size_t output);
Dims of_gather(const Node& node, size_t output);
Dims of_gather_nd(const Node& node, size_t output);
Dims of_indices(const Node& node, size_t output);
Dims of_nonzero(const Node& node, size_t output);
Dims of_shape(const Node& node, size_t output);
Dims of_expand(const Node& node, size_t output);
Dims of_pad(const Node& node, size_t output);
Dims of_resize(const Node& node, size_t output);
Dims of_range(const Node& node, size_t output);

}  // namespace onnxlet::dims
