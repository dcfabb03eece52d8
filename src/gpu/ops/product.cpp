#include "gpu/ops/product.h"

#include "gpu/ops/box.h"
#include "gpu/ops/coded_product.h"
#include "gpu/ops/formula.h"

namespace onnxlet::gpu {
namespace {

constexpr size_t kTileThreads = 64;
// As on the CPU, longer sums are taken in pieces, or they would lose digits.
constexpr size_t kLongestPlainSum = 8192;
// Up to here, reading B once for each row costs less than a tile's idle rows.
constexpr size_t kMostSingleRows = 3;

struct Tile {
  size_t rows() const { return 8 * down; }
  size_t columns() const { return 8 * across; }
  size_t groups(const ProductSizes& sizes) const {
    return sizes.count * divide_up(sizes.rows, rows()) * divide_up(sizes.columns, columns());
  }
  // The results that it computes, those past the edges too.
  uint64_t cover(const ProductSizes& sizes) const {
    return uint64_t{groups(sizes)} * rows() * columns();
  }

  bool is_sliced() const { return down * across < kTileThreads; }

  // These count threads, of which each has 8 x 8 results.
  size_t down;
  size_t across;
};

// The first that wastes little more than the best does.
Tile tile_for(const ProductSizes& sizes) {
  constexpr Tile kTiles[] = {{8, 8}, {16, 4}, {32, 2}, {4, 4}, {8, 2}};
  uint64_t least = UINT64_MAX;
  for (const Tile& tile : kTiles) least = std::min(least, tile.cover(sizes));
  for (const Tile& tile : kTiles) {
    const bool fills = tile.is_sliced() || tile.groups(sizes) >= kEnoughTiles;
    if (fills && tile.cover(sizes) <= least + least / 2 - least / 8) return tile;
  }
  return kTiles[3];
}

void dispatch_rows(Dispatch& dispatch, const ProductSizes& sizes) {
  constexpr size_t kColumns = 32;
  const size_t slices = sizes.depth >= 1024 ? 32 : 8;
  set_sizes(dispatch, sizes);
  dispatch.define("SLICES", static_cast<int64_t>(slices))
      .groups(sizes.count * sizes.rows * divide_up(sizes.columns, kColumns), slices * kColumns / 4);
}

}  // namespace

void set_sizes(Dispatch& dispatch, const ProductSizes& sizes) {
  dispatch.set("rows", sizes.rows).set("depth", sizes.depth).set("columns", sizes.columns);
}

void Neighbours::set_in(Dispatch& dispatch, Lanes lanes) const {
  if (norm) dispatch.read("norm", *norm, Lanes::Four).set("epsilon", epsilon);
  if (gate) dispatch.read("gating", *gate, lanes);
  if (!gate && !gate_weights) return;
  dispatch.set("gate_alpha", function.alpha)
      .set("gate_beta", function.beta)
      .define("GATE", wgsl_name(function.kind));
}

bool takes_neighbours(const ProductSizes& sizes) {
  return sizes.count == 1 && sizes.rows <= kMostSingleRows && sizes.depth > 0 &&
         sizes.depth % 4 == 0 && sizes.columns % 4 == 0;
}

void multiply(EncodeCall& call, const ProductSizes& sizes, const Factor& a, const Factor& b,
              const Epilogue& epilogue, const Shape& batch, const Neighbours& neighbours) {
  const bool is_tiled = sizes.rows > kMostSingleRows;
  Dispatch dispatch(call, is_tiled ? "matmul" : "matmul_row");
  const auto lanes = [](size_t length) { return four_if(length % 4 == 0); };
  if (sizes.count > 1) {
    const Shape steps[] = {a.steps, b.steps};
    Box(batch, steps).set_in(dispatch);
    dispatch.set("a_size", a.tensor.shape.size() < 2 ? 0 : a.tensor.dim(-1) * a.tensor.dim(-2));
  }
  const size_t a_line = a.is_transposed ? sizes.rows : sizes.depth;
  const size_t b_line = b.is_transposed ? sizes.depth : sizes.columns;
  dispatch.read("a", a.tensor, lanes(a_line))
      .read("b", b.tensor, lanes(b_line))
      .define("BATCH", sizes.count > 1)
      .define("A_TRANSPOSED", a.is_transposed)
      .define("B_TRANSPOSED", b.is_transposed)
      .define("A_WIDE", a_line % 4 == 0)
      .define("B_WIDE", b_line % 4 == 0);
  epilogue.set_in(dispatch, lanes(sizes.columns));
  neighbours.set_in(dispatch, lanes(sizes.columns));
  if (neighbours.gate_weights) dispatch.read("gate_b", neighbours.gate_weights->codes, Lanes::Four);
  if (is_tiled) {
    dispatch_tiles(dispatch, sizes);
  } else {
    dispatch_rows(dispatch, sizes);
  }
}

void dispatch_tiles(Dispatch& dispatch, const ProductSizes& sizes) {
  const Tile tile = tile_for(sizes);
  set_sizes(dispatch, sizes);
  dispatch.define("ACROSS", static_cast<int64_t>(tile.across))
      .define("DOWN", static_cast<int64_t>(tile.down))
      .define("SLICED", tile.is_sliced())
      .define("LONG", sizes.depth > kLongestPlainSum)
      .groups(tile.groups(sizes), kTileThreads);
}

}  // namespace onnxlet::gpu
