#include "kernels/microkernel.h"

#include <array>
#include <utility>

namespace onnxlet {
namespace {

using namespace simd;

ONNXLET_INLINE f32x4 load_up_to_four(const float* source, size_t count) {
  if (count >= 4) return load(source);
  return f32x4{source[0], source[count / 2], source[count - 1], 0};
}

// The epilogue for any number of sums, but for an activation that is not a clamp.
[[gnu::noinline]] void finish_row(const float* sums, size_t count, float* c, size_t row,
                                  size_t column, const Epilogue& epilogue) {
  const Epilogue here = epilogue_at(epilogue, row, column);
  const Activation& activation = epilogue.activation;
  ROLLED for (size_t i = 0; i < count; i += 4) {
    f32x4 y = load_up_to_four(sums + i, count - i) * here.scale;
    if (here.bias) y += load_up_to_four(here.bias + i, count - i);
    if (here.residual.data) y += load_up_to_four(here.residual.data + i, count - i);
    if (activation.kind == Activation::Kind::Relu) y = at_least(y, splat(0.0F));
    if (activation.kind == Activation::Kind::Clip) {
      y = at_most(at_least(y, splat(activation.alpha)), splat(activation.beta));
    }
    store_up_to_four(c + i, y, count - i);
  }
}

// kRows rows of C, a panel at a time.
template <size_t kRows>
void multiply_strip(const Runs& a, const Panels& b, const Rows<float>& c,
                    const Epilogue& epilogue) {
  const float* weights = b.data;
  for (size_t column = 0; column < b.columns; column += kPanelWidth) {
    f32x4 sums[kRows][2] = {};
    size_t run = 0;
    do {
      const float* rows[kRows];
      UNROLLED for (size_t i = 0; i < kRows; ++i) rows[i] = a.starts[i * a.count + run] + a.offset;
      const float* panel = weights;
      size_t left = a.length;
      weights += left * kPanelWidth;
      const auto step = [&](size_t k) {
        return multiply_step(sums, panel + k * kPanelWidth, left,
                             [&](size_t row) { return rows[row] + k; });
      };
      ROLLED for (;; panel += 4 * kPanelWidth) {
        pin(panel);
        UNROLLED for (const float*& row : rows) pin(row);
        if (!(step(0) && step(1) && step(2) && step(3))) break;
        UNROLLED for (const float*& row : rows) row += 4;
      }
    } while (++run != a.count);

    if (b.columns - column < kPanelWidth) {
      float rest[kRows][kPanelWidth];
      UNROLLED for (size_t i = 0; i < 2 * kRows; ++i)
          store(&rest[i / 2][i % 2 * 4], sums[i / 2][i % 2]);
      ROLLED for (size_t i = 0; i < kRows; ++i) {
        finish_row(rest[i], b.columns - column, c.data + i * c.stride + column, i, column,
                   epilogue);
      }
      return;
    }
    const auto update = [&](auto change) {
      UNROLLED for (size_t i = 0; i < 2 * kRows; ++i) change(sums[i / 2][i % 2], i / 2, i % 2 * 4);
    };
    if (epilogue.scale != 1) update([&](f32x4& y, size_t, size_t) { y *= epilogue.scale; });
    if (epilogue.bias) {
      update([&](f32x4& y, size_t, size_t j) { y += load(epilogue.bias + column + j); });
    }
    if (const Rows<const float> residual = epilogue.residual; residual.data) {
      update([&](f32x4& y, size_t i, size_t j) {
        y += load(residual.data + i * residual.stride + column + j);
      });
    }
    if (const Activation& activation = epilogue.activation; is_clamp(activation)) {
      const bool is_clip = activation.kind == Activation::Kind::Clip;
      const f32x4 low = splat(is_clip ? activation.alpha : 0.0F);
      update([&](f32x4& y, size_t, size_t) { y = at_least(y, low); });
      if (is_clip)
        update([&](f32x4& y, size_t, size_t) { y = at_most(y, splat(activation.beta)); });
    }
    const Rows<float> target = c;
    update([&](f32x4& y, size_t i, size_t j) {
      store(target.data + i * target.stride + column + j, y);
    });
  }
}

// Engines replace a function by its optimized form between calls, so these must not be inlined.
constexpr auto kStrips = []<size_t... kIndex>(std::index_sequence<kIndex...>) {
  return std::array{multiply_strip<kIndex + 1>...};
}(std::make_index_sequence<kTileRows>());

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
        sums[i][0] = madd(factor, load(panels[i]), sums[i][0]);
        sums[i][1] = madd(factor, load(panels[i] + 4), sums[i][1]);
        panels[i] += depth_step;
      }
    }
  }
  UNROLLED for (size_t i = 0; i < 2 * kRowPanels; ++i) store(target + 4 * i, sums[i / 2][i % 2]);
}

// One row by four dense columns. Fewer repeat the last.
[[gnu::noinline]] f32x4 dot_products(const float* a, const float* b, size_t columns, size_t stride,
                                     size_t depth) {
  const float* lines[4];
  UNROLLED for (size_t i = 0; i < 4; ++i) lines[i] = b + std::min(i, columns - 1) * stride;
  f32x4 sums[4] = {};
  size_t k = 0;
  ROLLED for (; k + 4 <= depth; k += 4) {
    const f32x4 x = load(a + k);
    UNROLLED for (size_t i = 0; i < 4; ++i) sums[i] = madd(x, load(lines[i] + k), sums[i]);
  }
  transpose(sums[0], sums[1], sums[2], sums[3]);
  f32x4 total = (sums[0] + sums[1]) + (sums[2] + sums[3]);
  ROLLED for (; k < depth; ++k) {
    total = madd(splat(a[k]), f32x4{lines[0][k], lines[1][k], lines[2][k], lines[3][k]}, total);
  }
  return total;
}

}  // namespace

void activate_rows(const Activation& activation, size_t rows, size_t columns, Rows<float> c) {
  if (activation.kind == Activation::Kind::None || is_clamp(activation)) return;
  if (c.stride == columns) columns *= std::exchange(rows, 1);
  for (; rows > 0; --rows, c.data += c.stride) activate(activation, c.data, c.data, columns);
}

void multiply_runs(size_t rows, Runs a, const Panels& b, Rows<float> c, const Epilogue& epilogue) {
  Epilogue here = epilogue;
  while (rows > 0) {
    // Low tiles are slow, so the last two share their rows evenly.
    const size_t count = rows >= 2 * kTileRows ? kTileRows : rows > kTileRows ? rows / 2 : rows;
    if (count > 1 && b.depth > 0) {
      kStrips[count - 1](a, b, c, here);
    } else {
      for (size_t row = 0; row < count; ++row) {
        for (size_t column = 0; column < b.columns; column += kRowWidth) {
          const Panels part = columns_of(b, column, kRowWidth);
          float sums[kRowWidth];
          multiply_row(a, part.data, part.columns, b.depth * kPanelWidth, kPanelWidth, sums);
          finish_row(sums, part.columns, c.data + row * c.stride + column, row, column, here);
        }
      }
    }
    activate_rows(here.activation, count, b.columns, c);
    rows -= count;
    a.starts += count * a.count;
    c.data += count * c.stride;
    here = epilogue_at(here, count, 0);
  }
}

void apply_epilogue(const Epilogue& epilogue, size_t rows, size_t columns, Rows<float> c) {
  if (epilogue.scale != 1 || epilogue.bias || epilogue.residual.data ||
      is_clamp(epilogue.activation)) {
    ROLLED for (size_t row = 0; row < rows; ++row) {
      float* sums = c.data + row * c.stride;
      finish_row(sums, columns, sums, row, 0, epilogue);
    }
  }
  activate_rows(epilogue.activation, rows, columns, c);
}

void multiply_unpacked(const float* a, const StridedMatrix& b, float* c, const Epilogue& epilogue) {
  for (size_t column = 0; column < b.columns; column += kRowWidth) {
    const size_t count = std::min(kRowWidth, b.columns - column);
    const float* first = b.data + column * b.column_stride;
    float sums[kRowWidth];
    if (b.depth_stride == 1) {
      for (size_t i = 0; i < count; i += 4) {
        store(sums + i,
              dot_products(a, first + i * b.column_stride, count - i, b.column_stride, b.depth));
      }
    } else {
      multiply_row({&a, 1, b.depth}, first, count, kPanelWidth, b.depth_stride, sums);
    }
    finish_row(sums, count, c + column, 0, column, epilogue);
  }
  activate_rows(epilogue.activation, 1, b.columns, {c, 0});
}

}  // namespace onnxlet
