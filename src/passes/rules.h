// The optimizer's rules, by the file that holds them. optimize.cpp puts them in order.
#pragma once

#include <optional>

#include "kernels/activation.h"
#include "passes/rewriter.h"

namespace onnxlet {

// no_ops.cpp
bool remove_no_op(Rewriter& rewriter, Node& node);

// duplicates.cpp
bool merge_duplicate(Rewriter& rewriter, Node& node);

// shapes.cpp
bool fold_shape_values(Rewriter& rewriter, Node& node);
bool fix_reshape_target(Rewriter& rewriter, Node& node);

// reshapes.cpp
bool fuse_reshaped_transpose(Rewriter& rewriter, Node& node);
bool fuse_flattened_gemm(Rewriter& rewriter, Node& node);
bool slice_gather_indices(Rewriter& rewriter, Node& node);

// activations.cpp
bool recognise_gated_activation(Rewriter& rewriter, Node& node);
// What a node does to its first input, if that is float32 and it is one of the activations.
std::optional<Activation> activation_done_by(const Node& node);

// norms.cpp
bool recognise_norm(Rewriter& rewriter, Node& node);
bool split_batch_norm(Rewriter& rewriter, Node& node);

}  // namespace onnxlet
