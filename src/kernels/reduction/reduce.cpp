#include "kernels/reduction/reduce.h"

#include <algorithm>

#include "kernels/elementwise/broadcast.h"
#include "kernels/simd/lanes.h"
#include "kernels/simd/vector_math.h"

namespace onnxlet {
namespace {

using namespace simd;

// Longer axes are halved.
constexpr size_t kLongestRow = 2048;
constexpr size_t kLongestColumn = 1024;
// Columns are taken in strips, and those in tiles that stay in registers. A taller tile would read
// more rows at a time than a processor prefetches.
constexpr size_t kStripWidth = 256;
constexpr size_t kTileWidth = 16;
constexpr size_t kTileHeight = 16;

constexpr float identity(Reduction reduction) {
  if (reduction == Reduction::Min) return INFINITY;
  return reduction == Reduction::Max ? -INFINITY : 0.0F;
}

// What joins two partial results.
constexpr Reduction joining(Reduction reduction) {
  return reduction < Reduction::Min ? Reduction::Sum : reduction;
}

template <Reduction kReduction>
ONNXLET_INLINE f32x4 step(f32x4 total, f32x4 x) {
  if (kReduction == Reduction::Sum) return total + x;
  if (kReduction == Reduction::SumAbs) return total + abs(x);
  if (kReduction == Reduction::SumSquare) return madd(x, x, total);
  return kReduction == Reduction::Min ? minimum(total, x) : maximum(total, x);
}

template <Reduction kReduction>
float fold_row(const float* x, size_t count) {
  constexpr auto join = step<joining(kReduction)>;
  if (count > kLongestRow) {
    const size_t half = count / 32 * 16;
    return join(splat(fold_row<kReduction>(x, half)),
                splat(fold_row<kReduction>(x + half, count - half)))[0];
  }
  const f32x4 none = splat(identity(kReduction));
  f32x4 totals[4] = {none, none, none, none};
#pragma GCC unroll 1
  for (; count >= 16; count -= 16, x += 16) {
    for (size_t i = 0; i < 4; ++i) totals[i] = step<kReduction>(totals[i], load(x + 4 * i));
  }
  f32x4 total = join(join(totals[0], totals[1]), join(totals[2], totals[3]));
#pragma GCC unroll 1
  for (size_t i = 0; i < count; i += 4) {
    total = step<kReduction>(total, first_lanes(load(x + i), count - i, none));
  }
  total = join(total, __builtin_shufflevector(total, total, 2, 3, 0, 1));
  return join(total, __builtin_shufflevector(total, total, 1, 0, 3, 2))[0];
}

// Joins `rows` rows into `y`, which has room for whole tiles.
template <Reduction kReduction>
void fold_tiles(const float* x, size_t rows, size_t stride, size_t width, float* y) {
  const f32x4 none = splat(identity(kReduction));
  for (size_t column = 0; column < width; column += kTileWidth, y += kTileWidth) {
    f32x4 totals[4] = {none, none, none, none};
    const float* row = x + column;
#pragma GCC unroll 1
    for (size_t left = rows; left > 0; --left, row += stride) {
      for (size_t i = 0; i < 4; ++i) totals[i] = step<kReduction>(totals[i], load(row + 4 * i));
    }
    for (size_t i = 0; i < 4; ++i) {
      store(y + 4 * i, step<joining(kReduction)>(load(y + 4 * i), totals[i]));
    }
  }
}

struct Loops {
  float (*row)(const float* x, size_t count);
  void (*tiles)(const float* x, size_t rows, size_t stride, size_t width, float* y);
};

template <Reduction... kReductions>
constexpr Loops kTable[] = {{fold_row<kReductions>, fold_tiles<kReductions>}...};

const Loops& loops_of(Reduction reduction) {
  using enum Reduction;
  return kTable<Sum, SumAbs, SumSquare, Min, Max>[static_cast<size_t>(reduction)];
}

void fold_strip(Reduction reduction, const float* x, size_t rows, size_t stride, size_t width,
                float* y) {
  if (rows > kLongestColumn) {
    const size_t half = rows / 2;
    float second[kStripWidth];
    fold_strip(reduction, x, half, stride, width, y);
    fold_strip(reduction, x + half * stride, rows - half, stride, width, second);
    loops_of(joining(reduction)).tiles(second, 1, 0, width, y);
    return;
  }
#pragma GCC unroll 1
  for (size_t i = 0; i < (width + kTileWidth - 1) / kTileWidth * kTileWidth; i += 4) {
    store(y + i, splat(identity(reduction)));
  }
  for (size_t row = 0; row < rows; row += kTileHeight) {
    loops_of(reduction).tiles(x + row * stride, std::min(kTileHeight, rows - row), stride, width,
                              y);
  }
}

}  // namespace

float reduce_row(Reduction reduction, const float* x, size_t count) {
  return loops_of(reduction).row(x, count);
}

void reduce_axis(Reduction reduction, const float* x, float* y, AxisSplit split,
                 Workspace& workspace) {
  const size_t length = split.length;
  const size_t inner = split.inner;
  const size_t strips = (inner + kStripWidth - 1) / kStripWidth;
  const size_t grain = kElementsPerTask / (length * std::min(inner, kStripWidth) + 1);
  workspace.parallel_ranges(split.outer * strips, grain, [&](size_t begin, size_t end, size_t) {
    for (size_t i = begin; i < end; ++i) {
      if (inner == 1) {
        y[i] = reduce_row(reduction, x + i * length, length);
        continue;
      }
      const size_t outer = i / strips;
      const size_t column = i % strips * kStripWidth;
      const size_t width = std::min(kStripWidth, inner - column);
      float totals[kStripWidth];
      fold_strip(reduction, x + outer * length * inner + column, length, inner, width, totals);
      std::memcpy(y + outer * inner + column, totals, width * sizeof(float));
    }
  });
}

}  // namespace onnxlet
