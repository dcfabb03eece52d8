// The innermost loops of GEMM and convolution. Only kernel sources include this.
#pragma once

#include <algorithm>

#include "core/multiples.h"
#include "kernels/gemm/gemm.h"
#include "kernels/simd/registers.h"

namespace onnxlet {

// B is packed as panels of this many columns, each in row-major order. Zeros fill up the last.
inline constexpr size_t kPanelWidth = 8;

// A B with so few columns would fill its panel with zeros, and is stored column by column instead.
constexpr bool is_narrow(size_t columns) { return columns < 4; }

// With two vectors of B and one of A, six rows of sums fill the 15 registers that engines have on
// x86-64. Without fused multiply-add five would fit, but older V8s spill them.
inline constexpr size_t kTileRows = simd::kRelaxed ? 6 : 4;

// So few rows wait for memory, and go through a large B one by one.
inline constexpr size_t kMostStreamedRows = 2;

// How many of `rows` to take next: at most `most`, which is two or more whole tiles, and never so
// many that less than a tile is left.
constexpr size_t piece_of(size_t rows, size_t most) {
  if (rows <= most) return rows;
  return rows - most >= kTileRows ? most : most - kTileRows;
}

ONNXLET_INLINE void store_up_to_four(float* target, simd::f32x4 vector, size_t count) {
  if (count >= 4) [[likely]] {
    simd::store(target, vector);
  } else {
    simd::store_partial(target, vector, count);
  }
}

// Adds `length` terms, at least one, to each sum of a tile: rows of a panel times the floats at
// `rows`. A tile of four vectors goes on in the panel that lies `panel_step` further. The volatile
// loads, and the test after every step of the unrolled loop, keep the compiler from an order that
// needs more registers than there are.
template <size_t kRows, size_t kVectors>
ONNXLET_INLINE void multiply_run(simd::f32x4 (&sums)[kRows][kVectors], const float* (&rows)[kRows],
                                 const float* panel, size_t length, size_t panel_step = 0) {
  using Unaligned [[gnu::aligned(4)]] = simd::f32x4;
  constexpr size_t kSteps = 4;
  const float* panels[2] = {panel, panel + panel_step};
  ROLLED for (;;) {
    UNROLLED for (size_t j = 0; j < kVectors; j += 2) pin(panels[j / 2]);
    UNROLLED for (const float*& row : rows) pin(row);
    UNROLLED for (size_t k = 0; k < kSteps; ++k) {
      simd::f32x4 weights[kVectors];
      UNROLLED for (size_t j = 0; j < kVectors; ++j) {
        weights[j] =
            reinterpret_cast<const volatile Unaligned*>(panels[j / 2] + k * kPanelWidth)[j % 2];
      }
      UNROLLED for (size_t i = 0; i < kRows; ++i) {
        const simd::f32x4 x = simd::splat(static_cast<const volatile float*>(rows[i])[k]);
        UNROLLED for (size_t j = 0; j < kVectors; ++j) sums[i][j] =
            simd::madd(x, weights[j], sums[i][j]);
      }
      pin(--length);
      if (length == 0) return;
    }
    UNROLLED for (const float*& row : rows) row += kSteps;
    UNROLLED for (const float*& each : panels) each += kSteps * kPanelWidth;
  }
}

// Packs the panel that starts at this column, even if B is narrow.
void pack_panel(const StridedMatrix& b, size_t column, float* target);

// Packs all of `part` as the rows from `first` on of a B with `depth` rows.
void pack_rows(const StridedMatrix& part, size_t first, size_t depth, float* target);

// The rows of A, each made of `count` runs of `length` floats that may lie anywhere.
struct Runs {
  const float* const* starts;  // row by row
  size_t count;
  size_t length;
  size_t offset = 0;  // is added to each start
};

// C = epilogue(A B) without any blocking: B should fit the cache. Each sum is taken in the order of
// its terms, so a result does not depend on how a product is split.
void multiply_runs(size_t rows, const Runs& a, const Panels& b, Rows<float> c,
                   const Epilogue& epilogue);

// Part of that, for 2 to 96 rows of a B that is not narrow or empty, and a clamp at most. Wide
// tiles give the same results.
void multiply_tiles(size_t rows, const Runs& a, const Panels& b, Rows<float> c,
                    const Epilogue& epilogue, bool is_wide);

// The same for a single row, and a B that is not packed. Its rows are dense, or its columns.
void multiply_unpacked(const float* a, const StridedMatrix& b, float* c, const Epilogue& epilogue);

// C = epilogue(C)
void apply_epilogue(const Epilogue& epilogue, size_t rows, size_t columns, Rows<float> c);

// Applies an activation unless it is a clamp.
void activate_rows(const Activation& activation, size_t rows, size_t columns, Rows<float> c);

// Kernels apply these activations in registers, and the others while the outputs are in cache.
inline bool is_clamp(const Activation& activation) {
  return activation.kind == Activation::Kind::Relu || activation.kind == Activation::Kind::Clip;
}

struct Bounds {
  float low = -INFINITY;
  float high = INFINITY;
};

// What an activation clamps to.
inline Bounds bounds_of(const Activation& activation) {
  if (activation.kind == Activation::Kind::Clip) return {activation.alpha, activation.beta};
  return activation.kind == Activation::Kind::Relu ? Bounds{0} : Bounds{};
}

// The epilogue of the part of C that starts at this place.
inline Epilogue epilogue_at(Epilogue epilogue, size_t row, size_t column) {
  if (epilogue.bias) epilogue.bias += column;
  if (epilogue.residual.data) epilogue.residual.data += row * epilogue.residual.stride + column;
  return epilogue;
}

// Up to `count` columns of B. `first` starts a panel.
inline Panels columns_of(const Panels& b, size_t first, size_t count) {
  return {b.data + first * b.depth, b.depth, std::min(count, b.columns - first), b.is_narrow};
}

}  // namespace onnxlet
