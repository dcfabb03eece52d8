// Inputs that hold dimensions, axes or indices, checked and brought into one form.
#pragma once

#include "ops/op.h"

namespace onnxlet {

inline constexpr TypeSet kIndexTypes = types(DType::Int32, DType::Int64);

// Whether an optional input is there. Exporters also leave one out by making it empty.
bool is_given(const Call& call, size_t index);

// The integers of an input, whatever its shape.
std::vector<int64_t> flat_input(ReshapeCall& call, size_t index);

// A list of integers. A scalar counts as a list of one, as exporters write those too.
std::vector<int64_t> list_input(ReshapeCall& call, size_t index);

// The same for a list with at most one entry for each axis.
Shape axis_list_input(ReshapeCall& call, size_t index);

// The axes as indices. Where none are given, they are the first `count`.
Shape axes_or_first(const Shape& axes, size_t count, size_t rank);

// The functions below take indices of kIndexTypes, which may count from the end. They give int32
// places, and throw for an index that is out of range.

// Each tuple of `dims.size()` indices, as a row-major place in `dims`. Empty tuples, which lie
// along the last axis, all name place 0.
Tensor tuple_places(const RunCall& call, const Tensor& indices, const Shape& dims);

// As in GatherElements: the place in `data` of each index, which stands for one coordinate.
Tensor element_places(const RunCall& call, const Tensor& indices, const Shape& data, size_t axis);

// What element_places needs of the shapes.
void require_element_indices(const Shape& indices, const Shape& data, size_t axis);

// The shape of what GatherND gathers and ScatterND scatters. Throws if the shapes do not fit.
Shape indexed_slices_shape(const Shape& indices, const Shape& data, size_t batch_rank);

}  // namespace onnxlet
