#include "ops/linear/matmul_description.h"

#include "ops/linear/product_shapes.h"

namespace onnxlet {

Shape Turn::order(size_t rank) const {
  Shape axes;
  for (size_t axis = 0; axis < rank; ++axis) axes.push_back(static_cast<int64_t>(axis));
  if (rank < 2) return axes;
  if (batch) {
    axes.erase(0);
    axes.insert(rank - 2, 0);
  }
  if (matrix) std::swap(axes[rank - 2], axes[rank - 1]);
  return axes;
}

void MatMulDescription::reshape(ReshapeCall& call) {
  if (is_gemm_) {
    call.require_rank(0, 2);
    call.require_rank(1, 2);
  }
  auto [a, b, batch, product] = ProductShapes(a_turn_.of(call.shape(0)), b_turn_.of(call.shape(1)));
  rows_ = static_cast<size_t>(a[a.size() - 2]);
  depth_ = static_cast<size_t>(a.back());
  columns_ = static_cast<size_t>(b.back());
  a_size_ = rows_ * depth_;
  a = a.slice(0, a.size() - 2);
  b = b.slice(0, b.size() - 2);
  batch_ = batch;
  tail_.declare(call, product);
  if (call.has(2)) {
    require(broadcast(call.shape(2), product) == product,
            "C has shape {}, which does not broadcast to the product's {}", call.shape(2), product);
  }

  a_steps_ = broadcast_strides(a, batch_);
  b_steps_ = broadcast_strides(b, batch_);
  // Matrices of A that meet the same B are one tall matrix.
  for (; !batch_.empty() && (b.empty() || b.back() == 1); batch_.erase(batch_.size() - 1)) {
    rows_ *= static_cast<size_t>(batch_.back());
    if (!b.empty()) b.erase(b.size() - 1);
  }
}

void MatMulDescription::infer(InferCall& call) const {
  const auto turned = [&](size_t index, Turn turn) -> Dims {
    if (call.rank(index) < 0) return is_gemm_ ? unknown_dims(2) : Dims();
    return turn.of(*call.dims(index));
  };
  const Dims dims = product_dims(turned(0, a_turn_), turned(1, b_turn_));
  FusedTail::infer(call, dims);
}

std::optional<double> MatMulDescription::steps_per_result(const InferCall& call) const {
  if (a_turn_.matrix || a_turn_.batch) return {};
  return static_cast<double>(call.dim(0, -1) + 1) / 16;
}

MatMulDescription::MatMulDescription(NodeReader& node, Form form)
    : is_gemm_(form == Form::Gemm), tail_{node.node().activation} {
  if (form == Form::Standard) return;
  a_turn_.matrix = node.flag("transA");
  b_turn_.matrix = node.flag("transB");
  alpha_ = node.real("alpha", 1);
  if (form == Form::Microsoft) {
    a_turn_.batch = node.flag("transBatchA");
    b_turn_.batch = node.flag("transBatchB");
  }
  if (!is_gemm_) return;
  beta_ = node.real("beta", 1);
  // This only permits what later opsets always do.
  if (node.opset() < 7) node.ignore("broadcast");
}

std::pair<size_t, size_t> MatMulDescription::offsets(size_t index) const {
  size_t a = 0;
  size_t b = 0;
  for (size_t axis = batch_.size(); axis-- > 0;) {
    const auto size = static_cast<size_t>(batch_[axis]);
    a += index % size * static_cast<size_t>(a_steps_[axis]);
    b += index % size * static_cast<size_t>(b_steps_[axis]);
    index /= size;
  }
  return {a * a_size_, b * depth_ * columns_};
}

}  // namespace onnxlet
