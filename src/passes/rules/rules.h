// The optimizer's rules, by the file that holds them. optimize.cpp puts them in order.
#pragma once

#include <optional>

#include "passes/rewriter.h"

namespace onnxlet {

// no_ops.cpp
bool remove_no_op(Rewriter& rewriter, Node& node);
bool fix_cast_type(Rewriter& rewriter, Node& node);
bool skip_expansion(Rewriter& rewriter, Node& node);

// duplicates.cpp
bool merge_duplicate(Rewriter& rewriter, Node& node);

// shapes.cpp
bool fold_shape_values(Rewriter& rewriter, Node& node);
bool read_size_before_expansion(Rewriter& rewriter, Node& node);
bool fix_reshape_target(Rewriter& rewriter, Node& node);

// reshapes.cpp
bool fuse_reshaped_transpose(Rewriter& rewriter, Node& node);
bool fuse_flattened_gemm(Rewriter& rewriter, Node& node);
bool slice_gather_indices(Rewriter& rewriter, Node& node);

// activations.cpp
bool recognise_gated_activation(Rewriter& rewriter, Node& node);
bool recognise_clamp(Rewriter& rewriter, Node& node);
// What a node does to its first input, if that is float32 and it is one of the activations.
std::optional<Activation> activation_done_by(const Node& node);

// norms.cpp
bool recognise_norm(Rewriter& rewriter, Node& node);
bool recognise_group_norm(Rewriter& rewriter, Node& node);
bool split_batch_norm(Rewriter& rewriter, Node& node);

// attention.cpp
bool recognise_attention(Rewriter& rewriter, Node& node);
bool absorb_attention_transposes(Rewriter& rewriter, Node& node);

// layout.cpp
void mark_convolution_inputs(Graph& graph);
bool make_channels_last(Rewriter& rewriter, Node& node);

// transposes.cpp
bool merge_transposes(Rewriter& rewriter, Node& node);
bool sink_transpose(Rewriter& rewriter, Node& node);

// padding.cpp
bool absorb_padding(Rewriter& rewriter, Node& node);
// For a convolution or a pool.
bool is_unpadded(const Node& node);

// pointwise.cpp
bool reorder_pointwise(Rewriter& rewriter, Node& node);

// product_inputs.cpp
bool absorb_conv_input(Rewriter& rewriter, Node& node);
bool absorb_matmul_input(Rewriter& rewriter, Node& node);

// loop_products.cpp
bool hoist_loop_product(Rewriter& rewriter, Node& node);

// epilogues.cpp
// With an epilogue or without.
bool is_matmul(const Node& node);
bool turn_gemm_into_matmul(Rewriter& rewriter, Node& node);
bool fold_affine(Rewriter& rewriter, Node& node);
bool fuse_residual(Rewriter& rewriter, Node& node);
bool fuse_activation(Rewriter& rewriter, Node& node);
bool fuse_final_affine(Rewriter& rewriter, Node& node);

// quantizers.cpp
bool dequantize_later(Rewriter& rewriter, Node& node);
bool skip_requantization(Rewriter& rewriter, Node& node);
bool skip_saturated_clamp(Rewriter& rewriter, Node& node);
bool quantize_before_concat(Rewriter& rewriter, Node& node);
bool tabulate_byte_function(Rewriter& rewriter, Node& node);
bool add_in_bytes(Rewriter& rewriter, Node& node);

// integer_products.cpp
bool multiply_in_integers(Rewriter& rewriter, Node& node);
bool scale_integer_product(Rewriter& rewriter, Node& node);
bool fold_affine_into_integer_product(Rewriter& rewriter, Node& node);
bool activate_integer_product(Rewriter& rewriter, Node& node);
bool requantize_integer_product(Rewriter& rewriter, Node& node);

// coded_weights.cpp
bool keep_weights_coded(Rewriter& rewriter, Node& node);

// chains.cpp
// Not a rule: it works from the outputs back, and leaves the graph tidy.
void form_chains(Graph& graph);

}  // namespace onnxlet
