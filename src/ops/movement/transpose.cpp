// Transpose, and the two that transpose blocks: DepthToSpace and SpaceToDepth.
#include "ops/movement/strided_op.h"

namespace onnxlet {
namespace {

class Transpose final : public StridedOp {
 public:
  explicit Transpose(NodeReader& node) : order_(node.integers("perm")) {}

  void reshape(ReshapeCall& call) override {
    const Shape& input = call.shape(0);
    Shape order = resolve_axes(order_, input.size());
    for (size_t i = input.size(); order_.empty() && i-- > 0;) {
      order.push_back(static_cast<int64_t>(i));
    }
    require(order.size() == input.size(), "perm is {}, but the input has rank {}", order_,
            input.size());
    const Shape shape = input.permuted(order);
    declare(call, shape, shape, input.strides().permuted(order));
  }

 private:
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
        channels_last_(node.flag("$channels_last")),
        block_(node.integer("blocksize")) {
    require(block_ > 0, "blocksize is {}, but must be positive", block_);
    if (node.opset() >= (to_space_ ? 11 : 28)) mode_ = node.choice("mode", "DCR|CRD");
  }

  void reshape(ReshapeCall& call) override {
    call.require_rank(0, 4);
    Shape shape = channels_last_ ? call.shape(0).permuted(Shape{0, 3, 1, 2}) : call.shape(0);
    Shape sizes = shape;
    for (const BlockAxis axis : {kChannel, kRow, kColumn}) {
      const int64_t factor = axis == kChannel ? checked_mul(block_, block_) : block_;
      if ((axis == kChannel) != to_space_) {
        shape[axis] = checked_mul(shape[axis], factor);
        continue;
      }
      require(shape[axis] % factor == 0, "blocksize {} needs {} that {} divides, but it is {}",
              block_, to_space_ ? "a channel count" : "a height and a width", factor, shape[axis]);
      sizes[axis] = shape[axis] /= factor;
    }
    if (channels_last_) shape = shape.permuted(Shape{0, 2, 3, 1});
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

 private:
  bool to_space_;
  bool channels_last_;
  int mode_ = 0;
  int64_t block_;
};

using enum MoveBlocks::To;

constexpr OpRow kRows[] = {
    {"DepthToSpace", {1}, {1, 1}, kAnyType, make<MoveBlocks, Space>, kPackedAsBytes},
    {"SpaceToDepth", {1}, {1, 1}, kAnyType, make<MoveBlocks, Depth>, kPackedAsBytes},
    {"Transpose", {1}, {1, 1}, kAnyType, make<Transpose>, kPackedAsBytes},
};

}  // namespace

OpRows transpose_ops() { return kRows; }

}  // namespace onnxlet
