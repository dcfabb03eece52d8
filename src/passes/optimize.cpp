#include "passes/optimize.h"

#include "passes/rules.h"

namespace onnxlet {
namespace {

// Undoes what exporters do, so that later rules meet one spelling of each thing.
constexpr Rule kSimplify[] = {
    remove_no_op,
    merge_duplicate,
    fold_shape_values,
    fix_reshape_target,
    fuse_reshaped_transpose,
    slice_gather_indices,
    fuse_flattened_gemm,
    recognise_gated_activation,
    recognise_norm,
};

constexpr Rule kFloatForms[] = {split_batch_norm};

}  // namespace

void optimize(Graph& graph, Folding& folding) {
  Rewriter rewriter(folding);
  rewriter.sweep(graph, kSimplify);
  // Rules for quantized operators go here, while weights are still behind their DequantizeLinear.
  folding.dequantizes = true;
  rewriter.sweep(graph, kFloatForms);
}

}  // namespace onnxlet
