// What matrix products and convolutions of bytes share: see shaders/integer_product.wgsl.
#pragma once

#include "gpu/dispatch.h"
#include "gpu/kernel.h"
#include "gpu/ops/product.h"
#include "ops/quantized/integer_product.h"

namespace onnxlet::gpu {

inline constexpr TypeSet kIntegerProductTypes = kBytes | types(DType::Int32, DType::Float32);

// The inputs of a product, and its output.
struct IntegerBindings {
  // `is_aligned` says that each word read of x or w starts at a multiple of four bytes. `lanes` are
  // those of y.
  void set_in(Dispatch& dispatch, EncodeCall& call, bool is_aligned, Lanes lanes) const;

  const IntegerProduct::Signature& inputs;
  const IntegerProduct::Places& places;
  const Activation& activation;
  size_t outputs;  // the columns of all groups
};

// Picks the tile, and dispatches a shader that includes shaders/integer_tiles.wgsl.
void dispatch_integer_tiles(Dispatch& dispatch, const ProductSizes& sizes);

}  // namespace onnxlet::gpu
