#include "ops/image/pool_description.h"

namespace onnxlet {

void PoolDescription::reshape(ReshapeCall& call) {
  const Shape& input = call.shape(0);
  const Shape dims = spatial_dims(input, channels_last_);
  if (attributes_) {
    window_ = attributes_->on(dims);
  } else {
    window_.rank = dims.size();
    for (size_t i = 0; i < dims.size(); ++i) window_.axes[i] = whole(dims.count(i, i + 1));
  }
  const int64_t channels = channel_count(input, channels_last_);
  const Shape shape = windowed_shape(window_, input[0], channels, channels_last_);
  call.declare(0, call.type(0), shape);
  call.declare(1, DType::Int64, shape);
  inner_ = channels_last_ ? static_cast<size_t>(channels) : 1;
  outer_ = input.count(0, channels_last_ ? 1 : 2);
}

void PoolDescription::infer(InferCall& call) const {
  const int64_t channels = call.dim(0, channels_last_ ? -1 : 1);
  Dims dims;
  if (attributes_) {
    dims = attributes_->infer(call.dims(0), {}, channels, channels_last_, channels_last_);
  } else if (call.rank(0) >= 3) {
    dims = windowed_shape({.rank = call.dims(0)->size() - 2, .axes = {}}, call.dim(0, 0), channels,
                          channels_last_);
  }
  call.declare(0, call.type(0), dims);
}

PoolDescription::PoolDescription(NodeReader& node, Kind kind, Extent extent)
    : kind_(kind), channels_last_(node.has_channels_last()) {
  if (kind == Kind::Lp) {
    p_ = node.opset() == 1 ? node.real("p", 2) : static_cast<double>(node.integer("p", 2));
    require(p_ > 0, "p is {}, but must be positive", p_);
  }
  if (extent == Extent::Global) return;
  attributes_.emplace(node, attributes_at(kind, node.opset()));
  require(node.has("kernel_shape"), "attribute \"{}\" is missing", "kernel_shape");
  counts_padding_ = kind == Kind::Average && node.opset() >= 7 && node.flag("count_include_pad");
  is_column_major_ = kind == Kind::Max && node.opset() >= 8 && node.flag("storage_order");
}

WindowAxis PoolDescription::whole(size_t length) {
  return {.input = static_cast<int32_t>(length), .kernel = static_cast<int32_t>(length)};
}

unsigned PoolDescription::attributes_at(Kind kind, int opset) {
  unsigned has =
      WindowAttributes::kAutoPad | WindowAttributes::kKernelShape | WindowAttributes::kMayOverhang;
  if (opset >= (kind == Kind::Lp ? 18 : 10)) has |= WindowAttributes::kCeilMode;
  if (opset >= (kind == Kind::Lp ? 18 : kind == Kind::Max ? 10 : 19)) {
    has |= WindowAttributes::kDilations;
  }
  return has;
}

}  // namespace onnxlet
