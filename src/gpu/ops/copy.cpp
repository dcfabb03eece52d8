#include "gpu/ops/copy.h"

#include "gpu/ops/box.h"

namespace onnxlet::gpu {
namespace {

constexpr size_t kTile = 32;  // of shaders/transpose.wgsl

// Whether it is a batch of matrices that are transposed, each large enough for tiles.
bool is_transposition(const Box& box) {
  return (box.rank() == 2 || box.rank() == 3) && box.stride(1, 0) == 1 && box.stride(0, 1) == 1 &&
         box.size(0) >= kTile / 2 && box.size(1) >= kTile / 2;
}

void transpose_tiles(EncodeCall& call, const Box& box, const Strided& source,
                     const Strided& target) {
  const bool has_batch = box.rank() == 3;
  const size_t across = divide_up(box.size(0), kTile);
  const size_t down = divide_up(box.size(1), kTile);
  Dispatch(call, "transpose")
      .read("x", source.tensor.bits())
      .write("y", target.tensor.bits())
      .set4("size", box.size(0), box.size(1), across, down)
      .set4("x_steps", box.stride(0, 0), 1, has_batch ? box.stride(0, 2) : 0, source.first)
      .set4("y_steps", 1, box.stride(1, 1), has_batch ? box.stride(1, 2) : 0, target.first)
      .groups(across * down * (has_batch ? box.size(2) : 1), 4 * kTile);
}

}  // namespace

void copy_box(EncodeCall& call, const Shape& sizes, const Strided& source, const Strided& target) {
  if (sizes.count() == 0) return;
  const Shape strides[] = {source.strides, target.strides};
  const Box box(sizes, strides);
  if (is_transposition(box)) {
    transpose_tiles(call, box, source, target);
    return;
  }
  // A caller's buffer need not hold a whole last vector.
  const bool is_wide = size_of(source.tensor.type) <= 4 && source.tensor.size() % 4 == 0 &&
                       box.has_vectors(0, source.first) && box.has_vectors(1, target.first);
  Dispatch dispatch(call, "copy");
  box.set_in(dispatch);
  dispatch.read("x", source.tensor.bits(), four_if(is_wide))
      .write("y", target.tensor.bits(), four_if(is_wide))
      .set4("first", source.first, target.first)
      .define("WIDE", is_wide)
      .each(box.count() / (is_wide ? 4 : 1));
}

DeviceTensor transpose(EncodeCall& call, const DeviceTensor& x, const Shape& order) {
  DeviceTensor y = call.temporary(x.type, x.shape.permuted(order));
  copy_box(call, y.shape, {x, x.shape.strides().permuted(order)}, {y, y.shape.strides()});
  return y;
}

}  // namespace onnxlet::gpu
