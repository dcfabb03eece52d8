#include "kernels/gemm/microkernel.h"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "kernels/gemm/wide_tile.h"

namespace onnxlet {
namespace {

using namespace simd;

ONNXLET_INLINE f32x4 load_up_to_four(const float* source, size_t count) {
  if (count >= 4) return load(source);
  return f32x4{source[0], source[count / 2], source[count - 1], 0};
}

// C = epilogue(sums) for any number of columns, but for an activation that is not a clamp.
[[gnu::noinline]] void finish_rows(Rows<const float> sums, size_t rows, size_t columns,
                                   Rows<float> c, const Epilogue& epilogue) {
  const Bounds bounds = bounds_of(epilogue.activation);
  const f32x4 scale = splat(epilogue.scale);
  const Rows<const float> residual = epilogue.residual;
  ROLLED for (size_t j = 0; j < columns; j += 4) {
    const size_t count = columns - j;
    const f32x4 bias = epilogue.bias ? load_up_to_four(epilogue.bias + j, count) : splat(-0.0F);
    ROLLED for (size_t i = 0; i < rows; ++i) {
      f32x4 y = load_up_to_four(sums.data + i * sums.stride + j, count) * scale + bias;
      if (residual.data) y += load_up_to_four(residual.data + i * residual.stride + j, count);
      y = at_most(at_least(y, splat(bounds.low)), splat(bounds.high));
      store_up_to_four(c.data + i * c.stride + j, y, count);
    }
  }
}

// kRows rows of C, kVectors vectors at a time. B has a whole number of those, and at least one.
template <size_t kRows, size_t kVectors = 2>
void multiply_strip(const Runs& a, const Panels& b, const Rows<float>& c,
                    const Epilogue& epilogue) {
  size_t column = 0;
  do {
    const float* weights = b.data + column * b.depth;
    f32x4 sums[kRows][kVectors] = {};
    const float* const* starts = a.starts;
    const float* const* end = starts + a.count;
    do {
      const float* rows[kRows];
      const float* const* start = starts;
      UNROLLED for (size_t i = 0; i < kRows; ++i, start += a.count) {
        pin(start);
        rows[i] = *start + a.offset;
      }
      multiply_run(sums, rows, weights, a.length, b.depth * kPanelWidth);
      weights += a.length * kPanelWidth;
    } while (++starts != end);

    const auto update = [&](auto change) {
      UNROLLED for (size_t i = 0; i < kVectors * kRows; ++i) {
        change(sums[i / kVectors][i % kVectors], i % kVectors * 4);
      }
    };
    const auto visit = [&](auto matrix, auto action) {
      matrix.data += column;
      UNROLLED for (size_t i = 0; i < kRows; ++i, matrix.data += matrix.stride) {
        pin(matrix.data);
        UNROLLED for (size_t j = 0; j < kVectors; ++j) action(sums[i][j], matrix.data + 4 * j);
      }
    };
    if (std::bit_cast<uint32_t>(epilogue.scale) != std::bit_cast<uint32_t>(1.0F)) {
      update([&](f32x4& y, size_t) { y *= epilogue.scale; });
    }
    if (const float* bias = epilogue.bias) {
      pin(bias += column);
      update([&](f32x4& y, size_t j) { y += load(bias + j); });
    }
    if (epilogue.residual.data) {
      visit(epilogue.residual, [](f32x4& y, const float* residual) { y += load(residual); });
    }
    if (const Activation& activation = epilogue.activation;
        activation.kind == Activation::Kind::Relu) {
      update([&](f32x4& y, size_t) { y = at_least(y, f32x4{}); });
    } else if (activation.kind == Activation::Kind::Clip) {
      update([&](f32x4& y, size_t) {
        y = at_most(at_least(y, splat(activation.alpha)), splat(activation.beta));
      });
    }
    visit(c, [](f32x4& y, float* target) { store(target, y); });
    column += 4 * kVectors;
  } while (column != b.columns);
}

// From two rows up. Engines replace a function by its optimized form between calls, so these must
// not be inlined.
constexpr auto kStrips = []<size_t... kIndex>(std::index_sequence<kIndex...>) {
  return std::array{multiply_strip<kIndex + 2>...};
}(std::make_index_sequence<kTileRows - 1>());

Runs rows_from(Runs a, size_t row) {
  a.starts += row * a.count;
  return a;
}

[[gnu::noinline]] void multiply_strips(size_t rows, Runs a, const Panels& b, Rows<float> c,
                                       Epilogue epilogue, bool is_wide = false) {
  while (rows > 0) {
    // Low tiles are slow, so the last two share their rows evenly.
    const size_t count = rows >= 2 * kTileRows ? kTileRows : rows > kTileRows ? rows / 2 : rows;
    const bool takes_wide = kHasWideTile && is_wide && count == kTileRows;
    (takes_wide ? multiply_strip<kTileRows, 4> : kStrips[count - 2])(a, b, c, epilogue);
    rows -= count;
    a.starts += count * a.count;
    c.data += count * c.stride;
    if (epilogue.residual.data) epilogue.residual.data += count * epilogue.residual.stride;
  }
}

constexpr size_t kHalfTileRows = 7;

// The first four columns of a panel, for rows of kPanelWidth sums. The last tile overlaps others.
[[gnu::noinline]] void multiply_half_panel(size_t count, const Runs& a, const float* panel,
                                           float* target) {
  ROLLED for (size_t next = 0; next < count; next += kHalfTileRows) {
    const size_t first = std::min(next, count - kHalfTileRows);
    f32x4 sums[kHalfTileRows][1] = {};
    ROLLED for (size_t run = 0; run < a.count; ++run) {
      const float* rows[kHalfTileRows];
      UNROLLED for (size_t i = 0; i < kHalfTileRows; ++i) {
        rows[i] = a.starts[(first + i) * a.count + run] + a.offset;
      }
      multiply_run(sums, rows, panel + run * a.length * kPanelWidth, a.length);
    }
    UNROLLED for (size_t i = 0; i < kHalfTileRows; ++i) {
      store(target + (first + i) * kPanelWidth, sums[i][0]);
      store(target + (first + i) * kPanelWidth + 4, f32x4{});
    }
  }
}

constexpr size_t kRowPanels = 4;
constexpr size_t kRowWidth = kRowPanels * kPanelWidth;

// One row by several panels at once, whose sums hide each other's latency. Fewer columns repeat the
// last panel.
[[gnu::noinline]] void multiply_row(const Runs& a, const float* b, size_t columns,
                                    size_t panel_step, size_t depth_step, float* target) {
  const float* panels[kRowPanels];
  UNROLLED for (size_t i = 0; i < kRowPanels; ++i) {
    panels[i] = b + std::min(i, (columns - 1) / kPanelWidth) * panel_step;
  }
  f32x4 sums[kRowPanels][2] = {};
  for (size_t run = 0; run < a.count; ++run) {
    ROLLED for (const float* x = a.starts[run] + a.offset, *end = x + a.length; x != end; ++x) {
      const f32x4 factor = splat(*x);
      UNROLLED for (size_t i = 0; i < kRowPanels; ++i) {
        pin(panels[i]);
        sums[i][0] = madd(factor, load(panels[i]), sums[i][0]);
        sums[i][1] = madd(factor, load(panels[i] + 4), sums[i][1]);
        panels[i] += depth_step;
      }
    }
  }
  UNROLLED for (size_t i = 0; i < 2 * kRowPanels; ++i) store(target + 4 * i, sums[i / 2][i % 2]);
}

constexpr size_t kDots = 8;

// The dot products of kDots rows with one dense vector. Fewer rows repeat the last.
[[gnu::noinline]] void dot_products(const Runs& a, size_t count, const float* vector,
                                    float* target) {
  f32x4 sums[kDots] = {};
  for (size_t run = 0; run < a.count; ++run) {
    const float* rows[kDots];
    UNROLLED for (size_t i = 0; i < kDots; ++i) {
      rows[i] = a.starts[std::min(i, count - 1) * a.count + run] + a.offset;
    }
    size_t k = 0;
    ROLLED for (; k + 4 <= a.length; k += 4) {
      const f32x4 x = load(vector + k);
      UNROLLED for (size_t i = 0; i < kDots; ++i) sums[i] = madd(x, load(rows[i] + k), sums[i]);
    }
    ROLLED for (; k < a.length; ++k) {
      const f32x4 x{vector[k]};
      UNROLLED for (size_t i = 0; i < kDots; ++i) sums[i] = madd(x, f32x4{rows[i][k]}, sums[i]);
    }
    vector += a.length;
  }
  UNROLLED for (size_t i = 0; i < kDots; i += 4) {
    transpose(sums[i], sums[i + 1], sums[i + 2], sums[i + 3]);
    store(target + i, (sums[i] + sums[i + 1]) + (sums[i + 2] + sums[i + 3]));
  }
}

// Rows that are finished together, in a buffer on the stack.
constexpr size_t kMostGroupRows = 96;

using PieceKernel = FunctionRef<void(const Runs& piece, size_t first_term)>;

[[gnu::noinline]] void add_up_pieces(size_t rows, const Runs& a, std::span<float> sums,
                                     PieceKernel kernel) {
  constexpr size_t kPiece = 256;
  const float* starts[kMostGroupRows];
  double totals[kMostGroupRows * kPanelWidth];
  ROLLED for (size_t i = 0; i < sums.size(); ++i) totals[i] = 0;
  ROLLED for (size_t term = 0, length = 0; term < a.count * a.length; term += length) {
    const size_t k = term % a.length;
    length = std::min(kPiece, a.length - k);
    ROLLED for (size_t i = 0; i < rows; ++i) starts[i] = a.starts[i * a.count + term / a.length];
    kernel({starts, 1, length, a.offset + k}, term);
    ROLLED for (size_t i = 0; i < sums.size(); ++i) totals[i] += sums[i];
  }
  ROLLED for (size_t i = 0; i < sums.size(); ++i) sums[i] = static_cast<float>(totals[i]);
}

// Calls a kernel that fills `sums` from some rows of A: once, or for each piece of long rows.
template <class Kernel>
ONNXLET_INLINE void sum_up(size_t rows, const Runs& a, std::span<float> sums, Kernel kernel) {
  if (a.count * a.length <= kLongestSum) [[likely]] {
    kernel(a, 0);
  } else {
    add_up_pieces(rows, a, sums, kernel);
  }
}

// A column at a time. Its values are gathered, so that the activation fills its vectors.
void multiply_narrow(size_t rows, const Runs& a, const Panels& b, Rows<float> c,
                     const Epilogue& epilogue) {
  for (size_t column = 0; column < b.columns; ++column) {
    float sums[kMostGroupRows];
    for (size_t row = 0; row < rows; row += kDots) {
      const size_t count = std::min(kDots, rows - row);
      sum_up(count, rows_from(a, row), {sums + row, kDots}, [&](const Runs& piece, size_t k) {
        dot_products(piece, count, b.data + column * b.depth + k, sums + row);
      });
    }
    const float bias = epilogue.bias ? epilogue.bias[column] : -0.0F;
    ROLLED for (size_t row = 0; row < rows; row += 4) {
      store(sums + row, load(sums + row) * epilogue.scale + bias);
    }
    if (const Rows<const float> residual = epilogue.residual; residual.data) {
      ROLLED for (size_t row = 0; row < rows; ++row) {
        sums[row] += residual.data[row * residual.stride + column];
      }
    }
    activate(epilogue.activation, sums, sums, rows);
    ROLLED for (size_t row = 0; row < rows; ++row) c.data[row * c.stride + column] = sums[row];
  }
}

// Fewer weights are likely to be in the cache.
constexpr size_t kLeastStreamedFloats = 96 * 1024;

// Takes a panel from each quarter of B: one core reads long streams from memory fastest. Returns
// how many columns it has done.
size_t multiply_in_streams(size_t rows, const Runs& a, const Panels& b, Rows<float> c,
                           const Epilogue& epilogue) {
  const size_t quarter = b.columns / kRowWidth * kPanelWidth;
  for (size_t first = 0; first < quarter; first += kPanelWidth) {
    ROLLED for (size_t row = 0; row < rows; ++row) {
      float sums[kRowWidth];
      multiply_row(rows_from(a, row), b.data + first * b.depth, kRowWidth, quarter * b.depth,
                   kPanelWidth, sums);
      ROLLED for (size_t i = 0, column = first; i < kRowPanels; ++i, column += quarter) {
        finish_rows({sums + i * kPanelWidth}, 1, kPanelWidth, {c.data + row * c.stride + column},
                    epilogue_at(epilogue, row, column));
      }
    }
  }
  return kRowPanels * quarter;
}

bool goes_in_streams(size_t rows, const Panels& b) {
  return kIsForSpeed && rows <= kMostStreamedRows && b.depth <= kLongestSum &&
         b.depth * b.columns >= (rows == 1 ? kLeastStreamedFloats : 4 * kLeastStreamedFloats);
}

void multiply_rows_singly(size_t rows, const Runs& a, const Panels& b, Rows<float> c,
                          const Epilogue& epilogue) {
  const size_t done = goes_in_streams(rows, b) ? multiply_in_streams(rows, a, b, c, epilogue) : 0;
  for (size_t row = 0; row < rows; ++row) {
    for (size_t column = done; column < b.columns; column += kRowWidth) {
      const Panels part = columns_of(b, column, kRowWidth);
      float sums[kRowWidth];
      sum_up(1, rows_from(a, row), sums, [&](const Runs& piece, size_t k) {
        multiply_row(piece, part.data + k * kPanelWidth, part.columns, b.depth * kPanelWidth,
                     kPanelWidth, sums);
      });
      finish_rows({sums}, 1, part.columns, {c.data + row * c.stride + column},
                  epilogue_at(epilogue, row, column));
    }
  }
}

}  // namespace

void multiply_tiles(size_t rows, const Runs& a, const Panels& b, Rows<float> c,
                    const Epilogue& epilogue, bool is_wide) {
  // A last panel that is not whole goes through a buffer, and so do sums that are taken in pieces.
  const size_t whole = b.depth > kLongestSum ? 0 : b.columns - b.columns % kPanelWidth;
  const size_t wide = is_wide ? whole - whole % (2 * kPanelWidth) : 0;
  if (wide > 0) multiply_strips(rows, a, columns_of(b, 0, wide), c, epilogue, true);
  if (whole > wide) {
    multiply_strips(rows, a, columns_of(b, wide, whole - wide), {c.data + wide, c.stride},
                    epilogue_at(epilogue, 0, wide));
  }
  float sums[kMostGroupRows * kPanelWidth];
  ROLLED for (size_t column = whole; column < b.columns; column += kPanelWidth) {
    const Panels panel = columns_of(b, column, kPanelWidth);
    sum_up(rows, a, {sums, rows * kPanelWidth}, [&](const Runs& piece, size_t k) {
      const float* weights = panel.data + k * kPanelWidth;
      if (kIsForSpeed && panel.columns <= 4 && rows >= kHalfTileRows) {
        multiply_half_panel(rows, piece, weights, sums);
      } else {
        multiply_strips(rows, piece, {weights, b.depth, kPanelWidth}, {sums, kPanelWidth}, {});
      }
    });
    finish_rows({sums, kPanelWidth}, rows, panel.columns, {c.data + column, c.stride},
                epilogue_at(epilogue, 0, column));
  }
}

void activate_rows(const Activation& activation, size_t rows, size_t columns, Rows<float> c) {
  if (activation.kind == Activation::Kind::None || is_clamp(activation)) return;
  if (c.stride == columns) columns *= std::exchange(rows, 1);
  for (; rows > 0; --rows, c.data += c.stride) activate(activation, c.data, c.data, columns);
}

void multiply_runs(size_t rows, const Runs& a, const Panels& b, Rows<float> c,
                   const Epilogue& epilogue) {
  // A group's rows of A and C stay in the first-level cache until it is finished.
  const size_t fitting = 4096 / (b.columns + b.depth) / kTileRows * kTileRows;
  const size_t most = std::clamp(fitting, 2 * kTileRows, kMostGroupRows);
  for (size_t row = 0, count = 0; row < rows; row += count) {
    count = piece_of(rows - row, b.is_narrow ? kMostGroupRows : most);
    const Runs part = rows_from(a, row);
    const Rows<float> target{c.data + row * c.stride, c.stride};
    const Epilogue here = epilogue_at(epilogue, row, 0);
    if (b.is_narrow) {
      multiply_narrow(count, part, b, target, here);
      continue;
    }
    if (count > 1 && b.depth > 0 && !goes_in_streams(count, b)) {
      multiply_tiles(count, part, b, target, here, uses_wide_tile());
    } else {
      multiply_rows_singly(count, part, b, target, here);
    }
    activate_rows(epilogue.activation, count, b.columns, target);
  }
}

void apply_epilogue(const Epilogue& epilogue, size_t rows, size_t columns, Rows<float> c) {
  if (epilogue.scale != 1 || epilogue.bias || epilogue.residual.data ||
      is_clamp(epilogue.activation)) {
    finish_rows({c.data, c.stride}, rows, columns, c, epilogue);
  }
  activate_rows(epilogue.activation, rows, columns, c);
}

void multiply_unpacked(const float* a, const StridedMatrix& b, float* c, const Epilogue& epilogue) {
  for (size_t column = 0; column < b.columns; column += kRowWidth) {
    const size_t count = std::min(kRowWidth, b.columns - column);
    const float* first = b.data + column * b.column_stride;
    float sums[kRowWidth];
    if (b.depth_stride == 1) {
      const float* starts[kRowWidth];
      ROLLED for (size_t i = 0; i < count; ++i) starts[i] = first + i * b.column_stride;
      for (size_t i = 0; i < count; i += kDots) {
        const size_t dots = std::min(kDots, count - i);
        sum_up(dots, {starts + i, 1, b.depth}, {sums + i, kDots},
               [&](const Runs& piece, size_t k) { dot_products(piece, dots, a + k, sums + i); });
      }
    } else {
      sum_up(1, {&a, 1, b.depth}, sums, [&](const Runs& piece, size_t k) {
        multiply_row(piece, first + k * b.depth_stride, count, kPanelWidth, b.depth_stride, sums);
      });
    }
    finish_rows({sums}, 1, count, {c + column}, epilogue_at(epilogue, 0, column));
  }
  activate_rows(epilogue.activation, 1, b.columns, {c, 0});
}

}  // namespace onnxlet
