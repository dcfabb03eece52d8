// What layout.cpp, which puts Transposes around convolutions, shares with transposes.cpp, which
// moves them downstream until they meet and cancel.
#pragma once

#include "passes/rewriter.h"

namespace onnxlet {

// Edge::scratch during the layout sweep.
enum LayoutMark : uint8_t {
  kUnmarked,
  kFeedsConvolution,  // through operators that a Transpose can pass
  kSettled,           // made by a node that has been moved into its final layout
};

// The permutation from [N, spatial..., C] to [N, C, spatial...].
Shape channels_first_order(size_t rank);

// Whether a Transpose can pass the operator.
bool is_layout_neutral(const Node& node);

// Puts `moved`, a copy of `node` that works in another layout, in its place. Transposing its
// inputs and outputs by these orders gives those of `node`.
bool replace_transposed(Rewriter& rewriter, Node& node, Node& moved, const Shape& input_order,
                        const Shape& order);

}  // namespace onnxlet
