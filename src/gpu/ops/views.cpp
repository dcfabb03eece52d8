// The operators whose output is their input, under another shape or read with other strides.
#include "gpu/kernel.h"
#include "gpu/ops/copy.h"
#include "ops/movement/strided_op.h"

namespace onnxlet::gpu {
namespace {

// Its `reshape` declares a view, which leaves nothing to encode.
class View final : public ShapedByCpu {
 public:
  using ShapedByCpu::ShapedByCpu;

  void encode(EncodeCall& /*call*/) override {}
};

class Identity final : public Kernel {
 public:
  explicit Identity(NodeReader& /*node*/) {}

  void reshape(ReshapeCall& call) override { call.declare_view(call.shape(0)); }
  void encode(EncodeCall& /*call*/) override {}
};

class Restride final : public ShapedByCpu {
 public:
  using ShapedByCpu::ShapedByCpu;

  void encode(EncodeCall& call) override {
    const StridedView& view = op<StridedOp>().view();
    copy_box(call, view.box, {call.input(0), view.strides, view.first},
             {call.output(), view.box.strides()});
  }
};

constexpr TypeSet kViewable = kAnyType & ~kString;

constexpr KernelRow kRows[] = {
    {"Flatten", kViewable, make_kernel<View>, 0, Weight::None},
    {"Identity", kViewable, make_kernel<Identity>, 0, Weight::None},
    {"Reshape", kViewable, make_kernel<View>, kAllButFirst, Weight::None},
    {"Squeeze", kViewable, make_kernel<View>, kAllButFirst, Weight::None},
    {"Unsqueeze", kViewable, make_kernel<View>, kAllButFirst, Weight::None},

    {"Crop", kMovable, make_kernel<Restride>},
    {"DepthToSpace", kMovable, make_kernel<Restride>},
    {"Expand", kMovable, make_kernel<Restride>, kAllButFirst},
    {"Slice", kMovable, make_kernel<Restride>, kAllButFirst},
    {"SpaceToDepth", kMovable, make_kernel<Restride>},
    {"Tile", kMovable, make_kernel<Restride>, kAllButFirst},
    {"Transpose", kMovable, make_kernel<Restride>},
    {"com.microsoft.UnfoldTensor", kMovable, make_kernel<Restride>},
};

}  // namespace

KernelRows views_kernels() { return kRows; }

}  // namespace onnxlet::gpu
