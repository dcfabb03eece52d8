// MatMulInteger, QLinearMatMul and onnxlet.QuantizedMatMul.
#include "gpu/ops/box.h"
#include "gpu/ops/integer_product.h"
#include "ops/linear/matmul_description.h"
#include "ops/quantized/integer_matmul_description.h"

namespace onnxlet::gpu {
namespace {

// Up to here, reading B once for each row costs less than a tile's idle rows.
constexpr size_t kMostSingleRows = 3;

class IntegerMatMul final : public Described<IntegerMatMulDescription> {
 public:
  using Described::Described;

  // Each column of B becomes a line, so that a word holds four terms of one sum.
  Shape axis_order(size_t input, size_t rank) const override {
    return input == inputs_[kW] && rank >= 2 ? Turn{.matrix = true}.order(rank) : Shape();
  }

  // The CPU's executor widens halves for the description. Here it takes them as they are.
  void reshape(ReshapeCall& call) override {
    TypeSet reals = 0;
    for (const Role role : {kXScale, kWScale, kYScale, kBias}) {
      if (!call.has(inputs_[role]) || !is_in(call.type(inputs_[role]), kReals)) continue;
      real_type_ = call.type(inputs_[role]);
      reals |= types(real_type_);
    }
    if (reals != 0 && reals != types(real_type_)) decline("its scales are of several types");
    Described::reshape(call);
  }

  void encode(EncodeCall& call) override {
    for (const Role role : {kYScale, kYZero}) {
      if (call.has(inputs_[role]) && call.shape(inputs_[role]).count() > 1) {
        decline("its output has more than one scale");
      }
    }
    const Shape batch = product_.slice(0, looped_axes_);
    const ProductSizes sizes{rows(), depth_, columns_, batch.count()};
    const bool is_tiled = sizes.rows > kMostSingleRows;
    Dispatch dispatch(call, is_tiled ? "integer_matmul" : "integer_matmul_row");
    if (sizes.count > 1) {
      const Shape strides[] = {strides_[kX],      strides_[kW],      strides_[kXZero],
                               strides_[kWZero],  strides_[kXScale], strides_[kWScale],
                               strides_[kOffset], strides_[kBias]};
      Box(batch, strides).set_in(dispatch.define("BATCH", 1));
    }
    Places places;
    for (size_t role = 0; role < kRoleCount; ++role) {
      places[role].column_step = static_cast<size_t>(strides_[role].back());
    }
    IntegerBindings{inputs_, places, activation_, columns_}.set_in(dispatch, call, depth_ % 4 == 0,
                                                                   four_if(columns_ % 4 == 0));
    if (is_tiled) {
      dispatch_integer_tiles(dispatch, sizes);
      return;
    }
    set_sizes(dispatch, sizes);
    dispatch.groups(sizes.count * sizes.rows * divide_up(columns_, 16), 128);
  }
};

constexpr auto kMakeWithAllRoles = make_kernel<IntegerMatMul, &IntegerProduct::kAllRoles>;
constexpr auto kMakeQLinear = make_kernel<IntegerMatMul, &IntegerProduct::kQLinear>;
constexpr TypeSet kTypes = kIntegerProductTypes | kHalves;

constexpr KernelRow kRows[] = {
    {"MatMulInteger", kTypes, kMakeWithAllRoles, 0, Weight::Heavy},
    {"QLinearMatMul", kTypes, kMakeQLinear, 0, Weight::Heavy},
    {"onnxlet.QuantizedMatMul", kTypes, kMakeWithAllRoles, 0, Weight::Heavy},
};

}  // namespace

KernelRows integer_matmul_kernels() { return kRows; }

}  // namespace onnxlet::gpu
