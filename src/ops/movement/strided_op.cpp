#include "ops/movement/strided_op.h"

namespace onnxlet {

void StridedOp::declare(ReshapeCall& call, const Shape& shape, const Shape& box,
                        const Shape& strides, int64_t first) {
  call.declare(0, call.type(0), shape);
  if (shape.count() == 0) return;
  const Shape dense = box.strides();
  bool moves = shape.count() != call.shape(0).count();
  for (size_t i = 0; i < box.size(); ++i) moves |= box[i] != 1 && strides[i] != dense[i];
  if (!moves) {
    call.declare_view(shape);
    return;
  }
  view_ = {box, strides, first};
  copy_ = StridedCopy(size_of(call.type(0)), box, strides, dense);
}

void StridedOp::run(RunCall& call) {
  const size_t first_byte = static_cast<size_t>(view_.first) * size_of(call.type(0));
  copy_(call.input(0).raw() + first_byte, call.output().raw(), call.workspace());
}

}  // namespace onnxlet
