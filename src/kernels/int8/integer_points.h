// What Winograd's method and Toom and Cook's share, on integers. The outputs are cut into tiles.
// Each tile's inputs and all weights are transformed into a few points, each point has a matrix
// product of 16-bit values, and the sums are transformed back. Only kernel sources include this.
#pragma once

#include "core/workspace.h"
#include "kernels/int8/integer_weights.h"

namespace onnxlet {

class PointMethod {
 public:
  static constexpr size_t kMostPoints = 36;

  // The products, with `depth` terms to a sum, or `last_depth` at the last point.
  struct Sizes {
    size_t points;
    size_t tiles;
    size_t depth;
    size_t last_depth;
  };

  void run(const Sizes& sizes, const IntegerWeights& weights, Workspace& workspace) const;

 protected:
  ~PointMethod() = default;

 private:
  // These write each point's values, `point_pitch` bytes apart. The first may add as many as fill
  // the channels up to a multiple of eight.
  virtual void transform_input(size_t tile, std::byte* target, size_t point_pitch) const = 0;
  virtual void transform_weights(size_t panel, std::byte* target, size_t point_pitch) const = 0;
  // Writes the tile's outputs in a panel's columns. Each point's sums are kTileSums further on.
  virtual void finish(size_t tile, const uint32_t* sums, size_t column, size_t columns) const = 0;
};

// Whether such a method is exact on these Pairs, if it leaves a sum so many bits with its sign, and
// can be the quickest on this engine.
bool suits_points(const IntegerWeights& weights, size_t sum_bits);

}  // namespace onnxlet
