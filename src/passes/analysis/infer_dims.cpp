#include "passes/analysis/infer_dims.h"

#include <algorithm>

#include "core/elements.h"
#include "core/error.h"
#include "passes/match.h"
#include "passes/analysis/shape_values.h"

namespace onnxlet::dims {
namespace {

Dims input_dims(const Node& node, size_t index = 0) {
  if (rank_of(node.input(index)) < 0) return {};
  return dims_of(node.input(index));
}

Shape unknown(size_t rank) { return Shape::filled(rank, kUnknownDim); }

Shape broadcast_dims(const Shape& a, const Shape& b) {
  if (a.size() < b.size()) return broadcast_dims(b, a);
  Shape result = a;
  int64_t* dim = result.end() - b.size();
  for (const int64_t other : b) {
    if (*dim == 1 || (*dim < 0 && other >= 0 && other != 1)) {
      *dim = other;
    } else if (other != 1 && other != *dim) {
      require(other < 0, "shapes do not broadcast");
      if (*dim < 0) *dim = kUnknownDim;
    }
    ++dim;
  }
  return result;
}

// The size that, with the rest of `to`, holds as many elements as `from`.
int64_t remaining_dim(Shape from, const Shape& to) {
  int64_t taken = 1;
  for (const int64_t dim : to) {
    if (dim >= 0) {
      taken = checked_mul(taken, dim);
      continue;
    }
    int64_t* same = std::ranges::find(from, dim);
    if (same == from.end()) return kUnknownDim;
    *same = 1;
  }
  int64_t count = 1;
  int64_t symbol = 1;
  for (const int64_t dim : from) {
    if (dim >= 0) count = checked_mul(count, dim);
    if (dim < 0) symbol = symbol == 1 ? dim : kUnknownDim;
  }
  if (taken == 0) return kUnknownDim;
  if (symbol != 1) return count == taken ? symbol : kUnknownDim;
  return count % taken == 0 ? count / taken : kUnknownDim;
}

// The axes that a Slice, Pad or Resize acts on: those named, or else the first `count`.
Dims named_axes(const Node& node, size_t input, size_t rank, size_t count) {
  const Dims axes = list_of(node, "axes", input);
  if (!axes) return {};
  return resolve_axes(axes->empty() ? all_axes(count) : *axes, rank);
}

}  // namespace

Dims of_input(const Node& node, size_t output) {
  return output == 0 ? input_dims(node) : std::nullopt;
}

Dims of_broadcast(const Node& node, size_t /*output*/) {
  Shape result;
  for (const Edge* input : node.inputs()) {
    if (rank_of(input) < 0) return {};
    result = broadcast_dims(result, dims_of(input));
  }
  return result;
}

Dims of_matmul(const Node& node, size_t /*output*/) {
  const Dims a = input_dims(node);
  const Dims b = input_dims(node, node.is("QLinearMatMul") ? 3 : 1);
  if (!a || !b || a->size() < 2 || b->size() < 2) return {};
  Shape result = broadcast_dims(a->slice(0, a->size() - 2), b->slice(0, b->size() - 2));
  result.push_back((*a)[a->size() - 2]);
  result.push_back(b->back());
  return result;
}

// Only the last dimension changes. Products with quantized weights have it as an attribute.
Dims of_projection(const Node& node, size_t /*output*/) {
  Dims result = input_dims(node);
  if (!result || result->empty()) return {};
  result->back() = node.integer(node.integer("transB", 1) != 0 ? "N" : "K", kUnknownDim);
  return result;
}

Dims of_recurrence(const Node& node, size_t output) {
  const int64_t layout = node.integer("layout", 0) != 0 ? 1 : 0;
  const int64_t directions = node.text("direction", "") == "bidirectional" ? 2 : 1;
  const Shape state = {directions, dim_of(node.input(0), 1 - layout), dim_of(node.input(2), 2)};
  Shape result = layout == 0 ? state : swapped(state, 0);
  if (output == 0) result.insert(layout, dim_of(node.input(0), layout));
  return result;
}

Dims of_gemm(const Node& node, size_t /*output*/) {
  return Shape{dim_of(node.input(0), node.integer("transA", 0) != 0 ? 1 : 0),
               dim_of(node.input(1), node.integer("transB", 0) != 0 ? 0 : 1)};
}

Dims of_window(const Node& node, size_t /*output*/) {
  const Edge* x = node.input(0);
  const Edge* weights = node.input(node.is("QLinearConv") ? 3 : 1);
  const int rank = rank_of(weights ? weights : x);
  if (rank < 3 || (rank_of(x) >= 0 && rank_of(x) != rank)) return {};
  Shape result = unknown(rank);
  result[0] = dim_of(x, 0);
  if (!weights) {
    if (node.op.ends_with("Pool")) result[1] = dim_of(x, 1);
  } else if (!node.is("ConvTranspose")) {
    result[1] = dim_of(weights, 0);
  } else if (dim_of(weights, 1) >= 0) {
    result[1] = checked_mul(dim_of(weights, 1), node.integer("group", 1));
  }
  return result;
}

Dims of_reduction(const Node& node, size_t /*output*/) {
  const Dims axes = reduced_axes(node);
  if (!axes) return {};
  Shape result;
  for (int axis = 0; axis < rank_of(node.input(0)); ++axis) {
    if (!contains(*axes, axis)) {
      result.push_back(dim_of(node.input(0), axis));
    } else if (keeps_axes(node)) {
      result.push_back(1);
    }
  }
  return result;
}

Dims of_transpose(const Node& node, size_t /*output*/) {
  const Ints order = node.integers("perm");
  Dims x = input_dims(node);
  if (order.empty()) {
    if (x) std::ranges::reverse(*x);
    return x;
  }
  if (x && x->size() != order.size()) return {};
  return x.value_or(unknown(order.size())).permuted(resolve_axes(order, order.size()));
}

Dims of_reshape(const Node& node, size_t /*output*/) {
  Dims result = values_of(node.input(1));
  if (!result || rank_of(node.input(1)) != 1) return {};
  const bool copies_zeros = node.integer("allowzero", 0) == 0;
  int64_t* open = nullptr;
  for (int axis = 0; axis < result->size(); ++axis) {
    int64_t& dim = (*result)[axis];
    const int64_t same_axis = dim_of(node.input(0), axis);
    if (dim == -1 && !open) {
      open = &dim;
    } else if (dim < 0 && is_number(dim)) {
      return {};
    } else if (dim == 0 && copies_zeros) {
      dim = same_axis;
    } else if (dim == kAnyInteger || (dim < 0 && copies_zeros && dim != same_axis)) {
      dim = kUnknownDim;  // a symbol may be 0 in a run, and then means the input's size
    }
  }
  if (const Dims x = input_dims(node); x && open) {
    *open = 1;
    *open = remaining_dim(*x, *result);
  }
  return result;
}

Dims of_flatten(const Node& node, size_t /*output*/) {
  const Dims x = input_dims(node);
  if (!x) return unknown(2);
  const auto rank = static_cast<int64_t>(x->size());
  const int64_t axis = node.integer("axis", 1);
  const size_t at = axis == rank ? rank : resolve_axis(axis, rank);
  return Shape{remaining_dim(x->slice(0, at), {}), remaining_dim(x->slice(at), {})};
}

Dims of_unsqueeze(const Node& node, size_t /*output*/) {
  Dims x = input_dims(node);
  const Dims named = list_of(node, "axes", 1);
  if (!x || !named) return {};
  const size_t rank = x->size() + named->size();
  const Shape axes = resolve_axes(*named, rank);
  for (int axis = 0; axis < rank; ++axis) {
    if (contains(axes, axis)) x->insert(axis, 1);
  }
  return x;
}

Dims of_concat(const Node& node, size_t /*output*/) {
  int rank = -1;
  for (const Edge* input : node.inputs()) rank = std::max(rank, rank_of(input));
  if (rank < 0) return {};
  const size_t joined = resolve_axis(node.integer("axis", 1), rank);
  // A part without length may have any other sizes. So they are those of a part that is sure to
  // have some, or else those on which all parts agree.
  Shape sure = unknown(rank);
  Dims agreed;
  int64_t length = 0;
  for (const Edge* input : node.inputs()) {
    if (rank_of(input) >= 0 && rank_of(input) != rank) return {};
    const Shape part = rank_of(input) < 0 ? unknown(rank) : dims_of(input);
    length = length >= 0 && part[joined] >= 0 ? length + part[joined] : kUnknownDim;
    if (!agreed) agreed = part;
    for (int axis = 0; axis < rank; ++axis) {
      if (part[axis] != (*agreed)[axis]) (*agreed)[axis] = kUnknownDim;
      const bool tells_more = sure[axis] == kUnknownDim || (sure[axis] < 0 && part[axis] >= 0);
      if (part[joined] > 0 && tells_more) sure[axis] = part[axis];
    }
  }
  for (int axis = 0; axis < rank; ++axis) {
    if (sure[axis] == kUnknownDim) sure[axis] = (*agreed)[axis];
  }
  sure[joined] = length;
  return sure;
}

Dims of_split(const Node& node, size_t output) {
  Dims x = input_dims(node);
  if (!x) return {};
  int64_t& dim = (*x)[resolve_axis(node.integer("axis", 0), x->size())];
  const Dims sizes = list_of(node, "split", 1);
  const auto parts = static_cast<int64_t>(node.outputs.size());
  if (sizes && sizes->size() == parts) {
    dim = std::max((*sizes)[output], kUnknownDim);
  } else {
    dim = sizes && sizes->empty() && dim >= 0 && dim % parts == 0 ? dim / parts : kUnknownDim;
  }
  return x;
}

Dims of_slice(const Node& node, size_t /*output*/) {
  Dims x = input_dims(node);
  if (!x) return {};
  const Dims starts = list_of(node, "starts", 1);
  const Dims ends = list_of(node, "ends", 2);
  const Dims steps = list_of(node, "", 4);
  const int64_t count = starts ? starts->size() : count_of(node.input(1));
  const Dims axes = named_axes(node, 3, x->size(), count < 0 ? x->size() : count);
  if (!axes) return unknown(x->size());
  const bool is_known = starts && ends && steps && starts->size() == axes->size() &&
                        ends->size() == axes->size() &&
                        (steps->empty() || *steps == Shape::filled(axes->size(), 1));
  for (size_t i = 0; i < axes->size(); ++i) {
    int64_t& dim = (*x)[(*axes)[i]];
    if (is_known && dim >= 0) {
      const auto [first, last] = clamped_interval((*starts)[i], (*ends)[i], dim);
      dim = last - first;
    } else if (!is_known || (*starts)[i] != 0 || (*ends)[i] < kMaxElements) {
      dim = kUnknownDim;
    }
  }
  return x;
}

Dims of_gather(const Node& node, size_t /*output*/) {
  const Dims x = input_dims(node);
  const Dims indices = input_dims(node, 1);
  if (!x || !indices) return {};
  const size_t axis = resolve_axis(node.integer("axis", 0), x->size());
  Shape result = x->slice(0, axis);
  result.append(*indices);
  result.append(x->slice(axis + 1));
  return result;
}

Dims of_gather_nd(const Node& node, size_t /*output*/) {
  const int64_t depth = dim_of(node.input(1), -1);
  if (depth < 0) return {};
  const int64_t indexed = checked_add(depth, node.integer("batch_dims", 0));
  if (indexed < 0 || indexed > rank_of(node.input(0))) return {};
  Shape result = dims_of(node.input(1)).slice(0, rank_of(node.input(1)) - 1);
  result.append(dims_of(node.input(0)).slice(indexed));
  return result;
}

Dims of_indices(const Node& node, size_t /*output*/) { return input_dims(node, 1); }

Dims of_nonzero(const Node& node, size_t /*output*/) {
  const int rank = rank_of(node.input(0));
  return Shape{rank > 0 ? rank : kUnknownDim, kUnknownDim};
}

Dims of_shape(const Node& node, size_t /*output*/) {
  if (node.is("Size")) return Shape();
  if (rank_of(node.input(0)) < 0) return unknown(1);
  const auto [first, last] = shape_interval(node, rank_of(node.input(0)));
  return Shape{last - first};
}

Dims of_expand(const Node& node, size_t /*output*/) {
  const bool is_expand = node.is("Expand");
  const Edge* shape = node.input(is_expand ? 1 : 0);
  Dims sizes = values_of(shape);
  const Dims x = is_expand ? input_dims(node) : Shape();
  if (!sizes || !x || rank_of(shape) != 1) return {};
  for (int64_t& size : *sizes) {
    if (size < 0 && !is_symbol(size)) size = kUnknownDim;
  }
  return broadcast_dims(*x, *sizes);
}

Dims of_pad(const Node& node, size_t /*output*/) {
  Dims x = input_dims(node);
  if (!x) return {};
  const Dims pads = list_of(node, "pads", 1);
  const Dims axes = named_axes(node, 3, x->size(), x->size());
  if (!pads || !axes || pads->size() != 2 * axes->size()) return unknown(x->size());
  for (size_t i = 0; i < axes->size(); ++i) {
    int64_t& dim = (*x)[(*axes)[i]];
    const int64_t added = checked_add((*pads)[i], (*pads)[i + axes->size()]);
    if (added == 0) continue;
    dim = dim < 0 ? kUnknownDim : std::max(checked_add(dim, added), kUnknownDim);
  }
  return x;
}

Dims of_resize(const Node& node, size_t /*output*/) {
  const Dims x = input_dims(node);
  if (!x) return {};
  Shape result = unknown(x->size());
  const std::string_view mode = node.text("coordinate_transformation_mode", "");
  if (node.find("axes") || mode == "tf_crop_and_resize" ||
      node.text("keep_aspect_ratio_policy", "stretch") != "stretch") {
    return result;
  }
  const Edge* scales = node.input(node.opset < 11 ? 1 : 2);
  const bool has_scales = is_float(scales) && scales->known() && count_of(scales) == x->size();
  const Shape sizes = values_of(node.input(3)).value_or(Shape());
  for (size_t axis = 0; axis < x->size(); ++axis) {
    if (has_scales && scales->known()->data<float>()[axis] == 1) result[axis] = (*x)[axis];
    if (sizes.size() == x->size() && sizes[axis] != kAnyInteger) result[axis] = sizes[axis];
  }
  return result;
}

Dims of_range(const Node& /*node*/, size_t /*output*/) { return unknown(1); }

}  // namespace onnxlet::dims
