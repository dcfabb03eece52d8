#include "gpu/ops/integer_product.h"

#include <limits>

#include "gpu/ops/parameter.h"
#include "ops/quantized/quantize_description.h"

namespace onnxlet::gpu {
namespace {

using enum IntegerProduct::Role;

void read_as_words(Dispatch& dispatch, const char* name, const char* flips,
                   const DeviceTensor& bytes) {
  dispatch.read(name, {DType::Uint32, {}, bytes.buffer})
      .set(flips, bytes.type == DType::Int8 ? 0x80808080U : 0U);
}

void set_bounds(Dispatch& dispatch, DType type, const Activation& activation) {
  const auto [low, high] = levels_of(type);
  const bool clips = activation.kind == Activation::Kind::Clip;
  dispatch.set("low", low)
      .set("high", high)
      .set("clamps", IntegerProduct::clamps(activation))
      .set("least", clips ? activation.alpha : 0.0F)
      .set("most", clips ? activation.beta : std::numeric_limits<float>::infinity());
}

}  // namespace

void IntegerBindings::set_in(Dispatch& dispatch, EncodeCall& call, bool is_aligned,
                             Lanes lanes) const {
  const auto step = [&](IntegerProduct::Role role) {
    return static_cast<int64_t>(places[role].column_step);
  };
  read_as_words(dispatch, "x", "x_flips", call.input(inputs[kX]));
  read_as_words(dispatch, "w", "w_flips", call.input(inputs[kW]));
  set_parameter(dispatch, call, "x_zero", inputs[kXZero], 0);
  set_parameter(dispatch, call, "w_zero", inputs[kWZero], 0);
  dispatch.set("outputs", outputs)
      .set("w_zero_step", step(kWZero))
      .define("ALIGNED", is_aligned)
      .define("PACKED_DOT", call.limits().has_packed_dot);

  const DeviceTensor y = call.output();
  if (y.type == DType::Int32) {
    dispatch.write("y", y, lanes).define("WIDE_RESULTS", lanes == Lanes::Four).define("TO_SUMS", 1);
    return;
  }
  set_parameter(dispatch, call, "x_scale", inputs[kXScale], 1.0F);
  set_parameter(dispatch, call, "w_scale", inputs[kWScale], 1.0F);
  set_parameter(dispatch, call, "offset", inputs[kOffset], 0);
  // Adding this keeps the sign of a zero.
  set_parameter(dispatch, call, "addend", inputs[kBias], -0.0F);
  dispatch.set4("real_steps", step(kXScale), step(kWScale), step(kOffset), step(kBias));
  if (!is_in(y.type, kBytes)) {
    Epilogue{.y = y, .activation = activation}.set_in(dispatch.define("TO_REALS", 1), lanes);
    return;
  }
  set_parameter(dispatch, call, "y_scale", inputs[kYScale], 1.0F);
  set_parameter(dispatch, call, "y_zero", inputs[kYZero], 0);
  set_bounds(dispatch, y.type, activation);
  dispatch.write("y", y.bits(), lanes)
      .define("WIDE_RESULTS", lanes == Lanes::Four)
      .define("TO_BYTES", 1);
}

void dispatch_integer_tiles(Dispatch& dispatch, const ProductSizes& sizes) {
  constexpr size_t kThreads = 64;
  const auto groups = [&](size_t side) {
    return sizes.count * divide_up(sizes.rows, side) * divide_up(sizes.columns, side);
  };
  // The larger tile must also not hang far over the product's edges.
  const bool is_double = groups(64) >= kEnoughTiles && 3 * groups(64) <= groups(32);
  set_sizes(dispatch, sizes);
  dispatch.define("DOUBLE", is_double).groups(groups(is_double ? 64 : 32), kThreads);
}

}  // namespace onnxlet::gpu
