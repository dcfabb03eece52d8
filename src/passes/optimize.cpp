#include "passes/optimize.h"

#include "passes/rules/half_precision.h"
#include "passes/rules/rules.h"
#include "passes/rules/tied_weights.h"

namespace onnxlet {
namespace {

// Undoes what exporters do, so that later rules meet one spelling of each thing.
constexpr Rule kSimplify[] = {
    remove_no_op,
    fix_cast_type,
    merge_duplicate,
    fold_shape_values,
    read_size_before_expansion,
    fix_reshape_target,
    skip_expansion,
    merge_transposes,
    fuse_reshaped_transpose,
    slice_gather_indices,
    fuse_flattened_gemm,
    recognise_gated_activation,
    recognise_norm,
};

// While weights are still behind their DequantizeLinear.
constexpr Rule kQuantizedForms[] = {
    dequantize_later,       skip_saturated_clamp, skip_requantization,
    quantize_before_concat, multiply_in_integers, keep_weights_coded,
};

constexpr Rule kFloatForms[] = {
    split_batch_norm,     absorb_padding,      recognise_clamp,
    recognise_group_norm, recognise_attention, hoist_loop_product,
};

constexpr Rule kLayout[] = {
    remove_no_op, merge_duplicate, merge_transposes, make_channels_last, sink_transpose,
};

constexpr Rule kFusions[] = {
    absorb_padding,
    absorb_conv_input,
    reorder_pointwise,
    absorb_matmul_input,
    absorb_attention_transposes,
    turn_gemm_into_matmul,
    fold_affine,
    fuse_residual,
    fuse_activation,
    fuse_final_affine,
};

constexpr Rule kQuantizedFusions[] = {
    scale_integer_product,      fold_affine_into_integer_product, activate_integer_product,
    requantize_integer_product, tabulate_byte_function,           add_in_bytes,
};

}  // namespace

void optimize(Graph& graph, Folding& folding) {
  Rewriter rewriter(graph, folding);
  share_tied_weights(graph);
  rewriter.sweep(graph, kSimplify);
  // Most rules know only float32.
  if (widen_halves(graph, folding, Activations::MayNarrow)) rewriter.sweep(graph, kSimplify);
  rewriter.sweep(graph, kQuantizedForms);
  folding.dequantizes = true;
  rewriter.sweep(graph, kFloatForms);
  rewriter.sweep(graph, kLayout, mark_convolution_inputs);
  rewriter.sweep(graph, kQuantizedFusions);
  rewriter.sweep(graph, kFusions);
  graph.for_each_graph([](Graph& level) { form_chains(level); });
}

void widen_without_optimizing(Graph& graph, Folding& folding) {
  if (!has_halves(graph)) return;
  // A Cast that does nothing, or whose type is not known, would end a stretch in float32.
  constexpr Rule kCasts[] = {remove_no_op, fix_cast_type};
  Rewriter(graph, folding).sweep(graph, kCasts);
  widen_halves(graph, folding, Activations::StayWide);
}

}  // namespace onnxlet
