// Transpose, and the two that transpose blocks: DepthToSpace and SpaceToDepth.
#include "ops/movement/strided_op.h"

namespace onnxlet {
namespace {

class Transpose final : public StridedOp {
 public:
  explicit Transpose(NodeReader& node) : order_(node.integers("perm")) {}

  void reshape(ReshapeCall& call) override {
    const Shape& input = call.shape(0);
    const Shape order = order_for(input.size());
    const Shape shape = input.permuted(order);
    declare(call, shape, shape, input.strides().permuted(order));
  }

  void infer(InferCall& call) const override {
    Dims dims = call.dims(0);
    if (!dims && !order_.empty()) dims = unknown_dims(order_.size());
    call.declare(0, call.type(0), dims ? dims->permuted(order_for(dims->size())) : dims);
  }

 private:
  Shape order_for(size_t rank) const {
    Shape order = resolve_axes(order_, rank);
    for (size_t i = rank; order_.empty() && i-- > 0;) order.push_back(static_cast<int64_t>(i));
    require(order.size() == rank, "perm is {}, but the input has rank {}", order_, rank);
    return order;
  }

  Shape order_;
};

// Both forms of a picture have these six axes, in different orders.
enum BlockAxis : uint8_t { kBatch, kChannel, kRow, kColumn, kRowInBlock, kColumnInBlock };
using BlockOrder = BlockAxis[6];

// By layout, and then by mode.
constexpr BlockOrder kDeepOrders[2][2] = {
    {{kBatch, kRowInBlock, kColumnInBlock, kChannel, kRow, kColumn},
     {kBatch, kChannel, kRowInBlock, kColumnInBlock, kRow, kColumn}},
    {{kBatch, kRow, kColumn, kRowInBlock, kColumnInBlock, kChannel},
     {kBatch, kRow, kColumn, kChannel, kRowInBlock, kColumnInBlock}},
};
constexpr BlockOrder kWideOrders[2] = {
    {kBatch, kChannel, kRow, kRowInBlock, kColumn, kColumnInBlock},
    {kBatch, kRow, kRowInBlock, kColumn, kColumnInBlock, kChannel},
};

class MoveBlocks final : public StridedOp {
 public:
  enum class To : uint8_t { Space, Depth };

  MoveBlocks(NodeReader& node, To to)
      : to_space_(to == To::Space),
        channels_last_(node.has_channels_last()),
        block_(node.integer("blocksize")) {
    require(block_ > 0, "blocksize is {}, but must be positive", block_);
    if (node.opset() >= (to_space_ ? 11 : 28)) mode_ = node.choice("mode", "DCR|CRD");
  }

  void reshape(ReshapeCall& call) override {
    call.require_rank(0, 4);
    const Shape shape = moved(call.shape(0));
    Shape sizes = planar(to_space_ ? call.shape(0) : shape);
    sizes[kChannel] /= block_ * block_;
    sizes.append(Shape{block_, block_});

    const BlockOrder& deep = kDeepOrders[channels_last_][mode_];
    const BlockOrder& wide = kWideOrders[channels_last_];
    Shape input_strides = sizes;
    int64_t stride = 1;
    for (size_t i = 6; i-- > 0;) {
      const BlockAxis axis = (to_space_ ? deep : wide)[i];
      input_strides[axis] = stride;
      stride = checked_mul(stride, sizes[axis]);
    }
    Shape order;
    for (const BlockAxis axis : to_space_ ? wide : deep) order.push_back(axis);
    declare(call, shape, sizes.permuted(order), input_strides.permuted(order));
  }

  void infer(InferCall& call) const override {
    call.declare(0, call.type(0), call.rank(0) == 4 ? moved(*call.dims(0)) : Dims());
  }

 private:
  Shape planar(const Shape& shape) const {
    return channels_last_ ? shape.permuted(Shape{0, 3, 1, 2}) : shape;
  }

  // The output's shape. A size of the input that is not known gives none.
  Shape moved(const Shape& input) const {
    Shape shape = planar(input);
    for (const BlockAxis axis : {kChannel, kRow, kColumn}) {
      const int64_t factor = axis == kChannel ? checked_mul(block_, block_) : block_;
      int64_t& size = shape[axis];
      if (size < 0 || (axis == kChannel) != to_space_) {
        size = size < 0 ? kUnknownDim : checked_mul(size, factor);
        continue;
      }
      require(size % factor == 0, "blocksize {} needs {} that {} divides, but it is {}", block_,
              to_space_ ? "a channel count" : "a height and a width", factor, size);
      size /= factor;
    }
    return channels_last_ ? shape.permuted(Shape{0, 2, 3, 1}) : shape;
  }

  bool to_space_;
  bool channels_last_;
  int mode_ = 0;
  int64_t block_;
};

using enum MoveBlocks::To;

constexpr OpRow kRows[] = {
    {"DepthToSpace",
     {1},
     {1, 1},
     kAnyType,
     make<MoveBlocks, Space>,
     kPackedAsBytes | kMovesData | kEitherLayout},
    {"SpaceToDepth",
     {1},
     {1, 1},
     kAnyType,
     make<MoveBlocks, Depth>,
     kPackedAsBytes | kMovesData | kEitherLayout},
    {"Transpose", {1}, {1, 1}, kAnyType, make<Transpose>, kPackedAsBytes | kMovesData},
};

}  // namespace

OpRows transpose_ops() { return kRows; }

}  // namespace onnxlet
