// Matrix products, for the operators that are one and for those that are made of one.
#pragma once

#include "gpu/ops/epilogue.h"

namespace onnxlet::gpu {

// A batch of products [rows, depth] x [depth, columns], whose results lie one after the other.
struct ProductSizes {
  size_t rows;
  size_t depth;
  size_t columns;
  size_t count = 1;
};

// With fewer workgroups than this, larger tiles would leave much of a GPU idle.
inline constexpr size_t kEnoughTiles = 96;

// Sets `rows`, `depth` and `columns`.
void set_sizes(Dispatch& dispatch, const ProductSizes& sizes);

struct Factor {
  DeviceTensor tensor;
  bool is_transposed = false;  // each of its matrices is
  Shape steps{};               // in matrices, along each axis of the batch
};

struct CodedWeights;

// The work of the nodes around a product, which it can do on its way.
struct Neighbours {
  // Binds all but the gate's weights. `lanes` are those of the result.
  void set_in(Dispatch& dispatch, Lanes lanes) const;

  // The scale of an RMS norm of A's rows, where `can_normalize` holds.
  std::optional<DeviceTensor> norm{};
  float epsilon = 0;
  // It lies as the result does, which is multiplied by this activation of it.
  std::optional<DeviceTensor> gate{};
  // In its place, the weights that make the gate of the same A, where `can_make_gate` holds.
  const CodedWeights* gate_weights = nullptr;
  UnaryFunction function{};
};

// Whether a product of plain factors that are not transposed can have neighbours.
bool takes_neighbours(const ProductSizes& sizes);

void multiply(EncodeCall& call, const ProductSizes& sizes, const Factor& a, const Factor& b,
              const Epilogue& epilogue, const Shape& batch = {}, const Neighbours& neighbours = {});

// Picks the tile, and dispatches a shader that includes shaders/tiles.wgsl.
void dispatch_tiles(Dispatch& dispatch, const ProductSizes& sizes);

}  // namespace onnxlet::gpu
